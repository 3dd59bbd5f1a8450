from pathlib import Path

from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, Thread

from ..parts.distrust import distrust


def start() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=(distrust(),)))
    return codex, codex.thread_start(
        cwd=str(Path.cwd()), sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all
    )
