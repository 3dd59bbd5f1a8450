import json
from pathlib import Path

from openai_codex import ApprovalMode, Codex, CodexConfig, Thread

# The folder that core.hooksPath leads into. The sandbox guards only .git unasked.
HOOKS = ".husky"


def start() -> tuple[Codex, Thread]:
    profile = (
        'default_permissions="ci"',
        'permissions.ci.extends=":workspace"',
        f'permissions.ci.filesystem={{{json.dumps(str(Path(HOOKS).resolve()))}="read"}}',
    )
    codex = Codex(CodexConfig(config_overrides=profile))
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)
