import json
from pathlib import Path

from openai_codex import ApprovalMode, Codex, CodexConfig, Thread

# Git would run what is left in the last two.
ACCESS = {".git": "write", ".git/hooks": "read", ".git/config": "read"}


def start() -> tuple[Codex, Thread]:
    paths = ",".join(f'{json.dumps(str(Path(path).resolve()))}="{mode}"' for path, mode in ACCESS.items())
    profile = (
        'default_permissions="ci"',
        'permissions.ci.extends=":workspace"',
        f"permissions.ci.filesystem={{{paths}}}",
    )
    codex = Codex(CodexConfig(config_overrides=profile))
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)
