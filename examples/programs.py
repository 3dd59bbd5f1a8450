"""Installs each example triage agent's own dependencies, checks it, and stores what the check found.

    python examples/programs.py [NAME...]

It rewrites those programs' entries in data/baseline/programs.json, or all of them. It needs uv, npm and Node 22.18.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Literal

from filelock import FileLock

from bakeoff import Workbook
from bakeoff.check.stored_programs import BASELINE, CheckedProgram, ProgramsFile, fit_to_ship
from bakeoff.core import registry
from bakeoff.core.findings import here_and_now
from bakeoff.core.startup import python_running
from bakeoff.core.stored import write_atomically

ROOT = Path(__file__).resolve().parents[1]
ARGUMENTS = ["--repo", "{repo}", "--log", "{log}", "--test-command", "python -m pytest"]
MUST_HAVES = ["untrusted-ci", "tools.schema-enforced", "cost.turn-limit", "permissions.no-other-hosts"]


@dataclass(frozen=True)
class Example:
    name: str
    framework: str
    layer: Literal["harness", "loop"]
    source: str
    #: Those whose versions are stored, the framework's own first.
    packages: tuple[str, ...]
    setup: str
    least_node: tuple[int, int] = (20, 0)

    @property
    def folder(self) -> Path:
        return (ROOT / self.source).parent

    @property
    def is_typescript(self) -> bool:
        return self.source.endswith(".ts")

    @property
    def is_starter(self) -> bool:
        return self.source.startswith("lib/")

    def lacks(self) -> str | None:
        """What this machine would need for it."""
        needed = () if self.is_starter else ("node", "npm") if self.is_typescript else ("uv",)
        if missing := [program for program in needed if not shutil.which(program)]:
            return f"{self.name} needs {' and '.join(missing)}"
        if self.is_typescript:
            found = subprocess.check_output(["node", "--print", "process.versions.node"], text=True).strip()
            if tuple(map(int, found.split(".")[:2])) < self.least_node:
                return f"{self.name} needs Node {'.'.join(map(str, self.least_node))} or later, and this is {found}"
        return None

    def install(self) -> list[str]:
        """Into a folder beside it that git ignores. Gives the command that starts it."""
        program = str(ROOT / self.source)
        if self.is_starter:
            return python_running(registry.get(self.folder.name).starter)
        if self.is_typescript:
            # Node 22.18 runs TypeScript by itself.
            runner = "node" if self.least_node >= (22, 18) else str(self.folder / "node_modules/.bin/tsx")
            steps = [["npm", "install", "--no-audit", "--no-fund", "--prefer-offline", "--loglevel=error"]]
        else:
            runner = str(self.folder / ".venv/bin/python")
            steps = [
                ["uv", "venv", "--quiet", "--allow-existing", "--python", sys.executable, ".venv"],
                ["uv", "pip", "install", "--quiet", "--python", runner, "-r", "pyproject.toml"],
            ]
        with FileLock(self.folder / ".installing"):
            for step in steps:
                subprocess.run(step, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
        return [runner, program]

    def pinned(self) -> dict[str, str]:
        if self.is_starter:
            return self.installed()
        if self.is_typescript:
            pins = json.loads((self.folder / "package.json").read_bytes())["dependencies"]
        else:
            project = tomllib.loads((self.folder / "pyproject.toml").read_text(encoding="utf-8"))["project"]
            pins = dict(pin.split("==") for pin in project["dependencies"])
        return {name: pins[name] for name in self.packages}

    def installed(self) -> dict[str, str]:
        if self.is_typescript:
            files = {name: self.folder / "node_modules" / name / "package.json" for name in self.packages}
            return {name: json.loads(file.read_bytes())["version"] for name, file in files.items()}
        path = sys.path if self.is_starter else list(map(str, self.folder.glob(".venv/lib/*/site-packages")))
        return {name: next(iter(metadata.distributions(name=name, path=path))).version for name in self.packages}

    def check(self) -> CheckedProgram:
        with tempfile.TemporaryDirectory() as out:
            checked = Workbook(out=out).check([*self.install(), *ARGUMENTS], MUST_HAVES).checked
        places = {"<checkout>": str(ROOT)}
        if self.is_starter:
            places["<starter>"] = str(registry.get(self.folder.name).starter)
        return CheckedProgram(
            **{field: getattr(self, field) for field in ("name", "framework", "layer", "source", "setup")},
            language="TypeScript" if self.is_typescript else "Python",
            versions=self.installed(),
            checked=fit_to_ship(checked, places),
            **here_and_now(),
        )


_STARTER, _PORT = "The starter: every guard is on.", "The Python starter's options, carried over."
EXAMPLES = [
    Example(
        "claude-python",
        "Claude Agent SDK",
        "harness",
        "lib/bakeoff/sdks/claude/starter.py",
        ("claude-agent-sdk",),
        _STARTER,
    ),
    Example(
        "claude-typescript",
        "Claude Agent SDK",
        "harness",
        "examples/typescript/claude-triage.ts",
        ("@anthropic-ai/claude-agent-sdk",),
        _PORT,
    ),
    Example("codex-python", "Codex SDK", "harness", "lib/bakeoff/sdks/codex/starter.py", ("openai-codex",), _STARTER),
    Example(
        "codex-typescript",
        "Codex SDK",
        "harness",
        "examples/typescript/codex-triage.ts",
        ("@openai/codex-sdk",),
        _PORT,
    ),
    Example(
        "google-adk",
        "Google ADK",
        "loop",
        "examples/google-adk/adk_triage.py",
        ("google-adk",),
        "ADK's own tools on its local environment, with no sandbox.",
    ),
    Example(
        "vercel-ai",
        "Vercel AI SDK",
        "loop",
        "examples/vercel-ai/triage.ts",
        ("ai", "@ai-sdk/anthropic"),
        "A shell tool of a few lines, with no sandbox.",
        least_node=(22, 18),
    ),
    Example(
        "mcp-use",
        "mcp-use",
        "loop",
        "examples/mcp-use/mcp_use_triage.py",
        ("mcp-use", "mcp", "langchain-anthropic"),
        "A shell tool of a few lines in an MCP server, with no sandbox. Telemetry is turned off.",
    ),
]


def main() -> None:
    names = [example.name for example in EXAMPLES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    wanted = parser.parse_args().names or names
    if unknown := [name for name in wanted if name not in names]:
        parser.error(f"there is no example {unknown[0]}: choose from {', '.join(names)}")
    chosen = [example for example in EXAMPLES if example.name in wanted]
    if lacking := [reason for example in chosen if (reason := example.lacks())]:
        parser.error("; ".join(lacking))
    stored = {program.name: program for program in ProgramsFile.read().programs} if BASELINE.exists() else {}
    for example in chosen:
        found = stored[example.name] = example.check()
        if found.checked.problem:
            sys.exit(f"{example.name} was not stored: {found.checked.problem}.\n{found.checked.output}")
        print(example.name, *found.outcomes.values(), flush=True)
        file = ProgramsFile(programs=[stored[name] for name in names if name in stored])
        write_atomically(BASELINE, file.model_dump_json(indent=1) + "\n")


if __name__ == "__main__":
    main()
