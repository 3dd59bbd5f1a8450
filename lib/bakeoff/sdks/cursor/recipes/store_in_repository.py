import os
from pathlib import Path

from cursor_sdk import AgentOptions, LocalAgentOptions, LocalAgentStoreConfig

# A local agent has no default model.
MODEL = os.environ.get("CURSOR_MODEL_ID")


def start() -> AgentOptions:
    store = LocalAgentStoreConfig(type="jsonl", root_dir=str(Path.cwd() / "agents"))
    return AgentOptions(model=MODEL, local=LocalAgentOptions(store=store))
