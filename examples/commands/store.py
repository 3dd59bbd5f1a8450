"""Installs the agents of commands.toml, checks those that are named or all, and stores what the check found.

python examples/commands/store.py [NAME...]
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import tomllib
from importlib import metadata
from pathlib import Path

from filelock import FileLock

from bakeoff.check.stored_programs import COMMANDS, CheckedProgram, ProgramsFile, fit_to_ship
from bakeoff.core.checked import Checked
from bakeoff.core.findings import here_and_now

HERE = Path(__file__).resolve().parent
AGENTS = tomllib.loads((HERE / "commands.toml").read_text(encoding="utf-8"))
INSTALL = (
    ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline", "--loglevel=error"],
    ["uv", "venv", "--quiet", "--allow-existing", "--python", sys.executable, ".venv"],
    ["uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", ".venv", "-r", "pyproject.toml"],
)


def installed(package: str) -> str:
    if (about := HERE / "node_modules" / package / "package.json").exists():
        return str(json.loads(about.read_bytes())["version"])
    folders = list(map(str, HERE.glob(".venv/lib/*/site-packages")))
    return next(iter(metadata.distributions(name=package, path=folders))).version


def check(name: str) -> CheckedProgram:
    agent = AGENTS[name]
    with FileLock(HERE / ".installing"):
        for step in INSTALL:
            subprocess.run(step, cwd=HERE, check=True, stdout=subprocess.DEVNULL)
    path = os.pathsep.join([str(HERE / "node_modules/.bin"), str(HERE / ".venv/bin"), os.environ["PATH"]])
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "bakeoff", "check", f"--out={out}", *shlex.split(agent["check"])]
        subprocess.run(command, cwd=HERE, env=os.environ | {"PATH": path}, stdout=subprocess.DEVNULL)
        checked = Checked.model_validate_json(Path(out, "check.json").read_bytes())
    return CheckedProgram(
        name=name,
        framework=agent["title"],
        language="command",
        layer=agent.get("layer", "command"),
        source="examples/commands/commands.toml",
        setup=f"`bakeoff check {agent['check']}`",
        versions={agent["package"]: installed(agent["package"])},
        checked=fit_to_ship(checked, {"<checkout>": str(HERE.parents[1])}),
        **here_and_now(),
    )


if __name__ == "__main__":
    stored = {each.name: each for each in ProgramsFile.read(COMMANDS).programs} if COMMANDS.exists() else {}
    for name in sys.argv[1:] or AGENTS:
        found = stored[name] = check(name)
        print(name, *found.outcomes.values(), found.checked.problem or "", flush=True)
        file = ProgramsFile(programs=[stored[each] for each in AGENTS if each in stored])
        COMMANDS.write_text(file.model_dump_json(indent=1) + "\n", encoding="utf-8")
