import json
from pathlib import Path

from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, Thread


def quoted(path: object) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def distrust() -> str:
    """Otherwise Codex may trust the repository, and obey its .codex/config.toml."""
    return f'projects={{{quoted(Path.cwd())}={{trust_level="untrusted"}}}}'


def start() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=(distrust(),)))
    return codex, codex.thread_start(
        cwd=str(Path.cwd()), sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all
    )
