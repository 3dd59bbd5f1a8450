import json
import sys

from cursor_sdk import AgentOptions, LocalAgentOptions, SandboxOptions

from ..parts.model import MODEL
from ..parts.write_new import write_new

PYTHON = sorted({sys.prefix, sys.base_prefix})


def start() -> AgentOptions:
    write_new("sandbox.json", json.dumps({"readBoundary": "workspace", "additionalReadPaths": PYTHON}))
    return AgentOptions(model=MODEL, local=LocalAgentOptions(sandbox_options=SandboxOptions(enabled=True)))
