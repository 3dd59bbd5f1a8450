from pathlib import Path

from agents.sandbox import SandboxAgent

from ..parts.here import here
from ..parts.started import Started


def start() -> Started:
    text = "".join(file.read_text() for file in Path.cwd().glob("AGENTS.md"))
    return SandboxAgent(name="CI", instructions=text), {"run_config": here()}
