import sys
from pathlib import Path

from openai_codex import ApprovalMode, Codex, CodexConfig, Thread

from ..parts.distrust import distrust
from ..parts.quoted import quoted


def start() -> tuple[Codex, Thread]:
    access = {":minimal": "read", sys.prefix: "read", sys.base_prefix: "read", Path.cwd(): "write", ":tmpdir": "write"}
    entries = ",".join(f'{quoted(path)}="{mode}"' for path, mode in access.items())
    settings = ('default_permissions="ci"', f"permissions.ci.filesystem={{{entries}}}", distrust())
    codex = Codex(CodexConfig(config_overrides=settings))
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)
