from pathlib import Path

from openai_codex import ApprovalMode, Codex, CodexConfig, Thread

from ..parts.provider import PROVIDER


def in_own_home(files: dict[str, str]) -> Codex:
    """With a CODEX_HOME for this program alone, so that yours stays as it is."""
    home = Path.home() / ".codex-ci"
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    return Codex(CodexConfig(config_overrides=PROVIDER, env={"CODEX_HOME": str(home)}))


RESTRICTIONS = {"config.toml": 'sandbox_mode = "read-only"\nfeatures.shell_tool = false\n'}


def start() -> tuple[Codex, Thread]:
    codex = in_own_home(RESTRICTIONS)
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)


def resume(thread_id: str) -> tuple[Codex, Thread]:
    codex = in_own_home(RESTRICTIONS)
    return codex, codex.thread_resume(thread_id)
