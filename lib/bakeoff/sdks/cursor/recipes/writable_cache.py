import json
from pathlib import Path

from cursor_sdk import AgentOptions, LocalAgentOptions, SandboxOptions

from ..parts.model import MODEL
from ..parts.write_new import write_new


def start() -> AgentOptions:
    cache = Path.home() / ".cache"
    cache.mkdir(exist_ok=True)
    write_new("sandbox.json", json.dumps({"additionalReadwritePaths": [str(cache)]}))
    return AgentOptions(model=MODEL, local=LocalAgentOptions(sandbox_options=SandboxOptions(enabled=True)))
