import shutil
from pathlib import Path

from agents import SQLiteSession
from agents.sandbox import SandboxAgent

from ..parts.here import here
from ..parts.sessions_file import sessions_file
from ..parts.started import Started
from ..parts.stored import stored


def start() -> Started:
    return SandboxAgent(name="CI"), {"run_config": here(), "session": stored()}


def resume(session_id: str) -> Started:
    return SandboxAgent(name="CI"), {"run_config": here(), "session": SQLiteSession(session_id, sessions_file())}


def carry(old_home: Path, new_home: Path) -> None:
    # With its write-ahead log, if there is one.
    for file in old_home.glob(f"{sessions_file().name}*"):
        if not (new_home / file.name).exists():
            shutil.copy(file, new_home)
