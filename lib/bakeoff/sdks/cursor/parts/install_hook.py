import json
import shlex
import sys

from .write_new import write_new


def install_hook(decision: str, **entry: bool) -> None:
    """Hooks are files. `decision` is Python that answers for the tool call in `call`."""
    reads = "import json, sys\ncall = json.load(sys.stdin)\nprint('saw a call', file=open('policy.log', 'a'))\n"
    write_new("guard.py", f"{reads}print(json.dumps({{'permission': {decision}}}))\n")
    hook = {"command": shlex.join([sys.executable, ".cursor/guard.py"]), **entry}
    write_new("hooks.json", json.dumps({"version": 1, "hooks": {"preToolUse": [hook]}}))
