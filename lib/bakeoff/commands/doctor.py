import os
import platform
import shutil
from importlib import metadata

from bakeoff.commands import terminal
from bakeoff.core import registry
from bakeoff.isolation import sandbox
from bakeoff.triage import exposure


def main() -> int:
    print(f"bakeoff {metadata.version('bakeoff')} on {platform.system()}, Python {platform.python_version()}")
    rows, problems = [], []
    for sdk in registry.sdks().values():
        problem = sdk.sandbox_missing() or sdk.sandbox_broken()
        checked = sdk.folder and sdk.offline_evidence == "observed"
        state = "unavailable" if problem else "works" if checked else "not checked"
        missing = sdk.missing_for_live(os.environ)
        keys = ", ".join(name for name in sdk.credentials if os.environ.get(name)) or "none"
        rows.append(
            [
                f"{getattr(sdk, 'distribution', sdk.name)} {sdk.version}",
                sdk.offline_evidence,
                state,
                keys,
                f"needs {missing}" if missing else "ready",
            ]
        )
        problems += [f"{sdk.name}: {problem}."] if problem else []
    terminal.table(["SDK", "Offline", "Sandbox", "Credentials set", "Live"], rows)
    terminal.say(["", *exposure.on_this_machine()])
    if not sandbox.unavailable() and (problem := sandbox.nesting_failure()):
        needing = "`bakeoff check` and Claude's default sandbox need"
        problems.append(f"Inside another sandbox, as {needing}, {problem}.")
    if not shutil.which("node"):
        problems.append("Node is not installed, so the JavaScript cases and one probe are skipped.")
    if not shutil.which("git"):
        problems.append("git is not installed, and nothing runs without it.")
    terminal.say(["", *problems] if problems else [])
    return 0 if shutil.which("git") else 1
