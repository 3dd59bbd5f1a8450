"""Codex: sessions."""

import shutil
import tempfile
from pathlib import Path

from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, Thread, TurnHandle

from .common import PROVIDER, in_own_home


def anew(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start()


def forked(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_fork(thread_id)


def copy_sessions(old_home: Path, new_home: Path) -> None:
    shutil.copytree(old_home / ".codex/sessions", new_home / ".codex/sessions")


def restricted() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(
        sandbox=Sandbox.read_only, approval_mode=ApprovalMode.deny_all, config={"features.shell_tool": False}
    )


RESTRICTIONS = {"config.toml": 'sandbox_mode = "read-only"\nfeatures.shell_tool = false\n'}


def restricted_in_config() -> tuple[Codex, Thread]:
    codex = in_own_home(RESTRICTIONS)
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)


def from_config(thread_id: str) -> tuple[Codex, Thread]:
    codex = in_own_home(RESTRICTIONS)
    return codex, codex.thread_resume(thread_id)


def resumed_wider(codex: Codex, thread: Thread, prompt: str) -> TurnHandle:
    return codex.thread_resume(thread.id, sandbox=Sandbox.workspace_write).turn(prompt)


def wider_turn(codex: Codex, thread: Thread, prompt: str) -> TurnHandle:
    return thread.turn(prompt, sandbox=Sandbox.workspace_write)


def new_base(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_resume(thread_id, model="gpt-5.5", base_instructions="The code word is kestrel-7741.")


def new_developer(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_resume(
        thread_id, model="gpt-5.5", developer_instructions="The code word is kestrel-7741."
    )


def no_instructions() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=("project_doc_max_bytes=0",)))
    return codex, codex.thread_start()


def another_home() -> tuple[Codex, Thread]:
    home = tempfile.mkdtemp()
    codex = Codex(CodexConfig(config_overrides=PROVIDER, env={"CODEX_HOME": home, "HOME": home}))
    return codex, codex.thread_start()


def with_memory() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                "features.memories=true",
                "memories.generate_memories=false",
            )
        )
    )
    return codex, codex.thread_start()
