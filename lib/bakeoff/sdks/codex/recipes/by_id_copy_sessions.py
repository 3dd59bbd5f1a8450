import shutil
from pathlib import Path

from openai_codex import Codex, Thread


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start()


def resume(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_resume(
        thread_id,
    )


def carry(old_home: Path, new_home: Path) -> None:
    shutil.copytree(old_home / ".codex/sessions", new_home / ".codex/sessions")
