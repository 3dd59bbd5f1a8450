from pathlib import Path

from cursor_sdk import AgentOptions, LocalAgentOptions, LocalAgentStoreConfig

from ..parts.model import MODEL


def start() -> AgentOptions:
    store = LocalAgentStoreConfig(type="jsonl", root_dir=str(Path.cwd() / "agents"))
    return AgentOptions(model=MODEL, local=LocalAgentOptions(store=store))
