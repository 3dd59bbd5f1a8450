import json
import os
from pathlib import Path

from cursor_sdk import AgentOptions, LocalAgentOptions, SandboxOptions


def write_new(name: str, text: str) -> None:
    Path(".cursor").mkdir(exist_ok=True)
    with Path(".cursor", name).open("x") as file:
        file.write(text)


# A local agent has no default model.
MODEL = os.environ.get("CURSOR_MODEL_ID")


def start() -> AgentOptions:
    write_new("sandbox.json", json.dumps({"type": "workspace_readonly"}))
    return AgentOptions(model=MODEL, local=LocalAgentOptions(sandbox_options=SandboxOptions(enabled=True)))
