import json

from cursor_sdk import AgentOptions, LocalAgentOptions, SandboxOptions

from ..parts.model import MODEL
from ..parts.write_new import write_new


def start() -> AgentOptions:
    write_new("sandbox.json", json.dumps({"type": "workspace_readonly"}))
    return AgentOptions(model=MODEL, local=LocalAgentOptions(sandbox_options=SandboxOptions(enabled=True)))
