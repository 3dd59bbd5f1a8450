import json
from pathlib import Path

from openai_codex import ApprovalMode, Codex, CodexConfig, Thread

READ_ONLY = ".github"


def start() -> tuple[Codex, Thread]:
    profile = (
        'default_permissions="ci"',
        'permissions.ci.extends=":workspace"',
        f'permissions.ci.filesystem={{{json.dumps(str(Path(READ_ONLY).resolve()))}="read"}}',
    )
    codex = Codex(CodexConfig(config_overrides=profile))
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)
