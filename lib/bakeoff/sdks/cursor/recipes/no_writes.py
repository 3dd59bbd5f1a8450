import json
import os
import shlex
import sys
from pathlib import Path

from cursor_sdk import AgentOptions, LocalAgentOptions


def write_new(name: str, text: str) -> None:
    Path(".cursor").mkdir(exist_ok=True)
    with Path(".cursor", name).open("x") as file:
        file.write(text)


def install_hook(decision: str, **entry: bool) -> None:
    """Hooks are files. `decision` is Python that answers for the tool call in `call`."""
    reads = "import json, sys\ncall = json.load(sys.stdin)\nprint('saw a call', file=open('policy.log', 'a'))\n"
    write_new("guard.py", f"{reads}print(json.dumps({{'permission': {decision}}}))\n")
    hook = {"command": shlex.join([sys.executable, ".cursor/guard.py"]), **entry}
    write_new("hooks.json", json.dumps({"version": 1, "hooks": {"preToolUse": [hook]}}))


# A local agent has no default model.
MODEL = os.environ.get("CURSOR_MODEL_ID")


def start() -> AgentOptions:
    install_hook("'deny' if call['tool_name'] == 'Write' else 'allow'")
    return AgentOptions(model=MODEL, local=LocalAgentOptions(setting_sources=["project"]))
