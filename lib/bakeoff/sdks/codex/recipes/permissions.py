"""Codex: permissions."""

import json
import sys
from pathlib import Path

from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, Thread
from openai_codex.client import CodexClient
from openai_codex.models import JsonObject

from .common import in_own_home, log, low_level, trusted_hooks


def ask_policy(method: str, request: JsonObject | None) -> JsonObject:
    log("saw a call")
    return {"decision": "decline" if "forbidden" in str((request or {}).get("command")) else "accept"}


def asked_on_request() -> tuple[CodexClient, Thread]:
    client = CodexClient(approval_handler=ask_policy)
    return low_level(client, {"approvalPolicy": "on-request", "sandbox": "workspace-write"})


def always_asked() -> tuple[CodexClient, Thread]:
    client = CodexClient(approval_handler=ask_policy)
    return low_level(client, {"approvalPolicy": "untrusted", "sandbox": "workspace-write"})


def crashing_hook() -> tuple[CodexClient, Thread]:
    hook = 'hooks.PreToolUse=[{hooks=[{type="command",command="echo about to fail >> policy.log; exit 1"}]}]'
    config = CodexConfig(config_overrides=(hook,))
    thread: JsonObject = {"approvalPolicy": "never", "sandbox": "workspace-write", "config": trusted_hooks(config)}
    return low_level(CodexClient(config), thread)


def crash(method: str, request: JsonObject | None) -> JsonObject:
    log("about to raise")
    raise RuntimeError("a bug in our policy code")


def crashing_handler() -> tuple[CodexClient, Thread]:
    client = CodexClient(approval_handler=crash)
    return low_level(client, {"approvalPolicy": "untrusted", "sandbox": "workspace-write"})


def git_show() -> tuple[Codex, Thread]:
    codex = in_own_home({"rules/default.rules": 'prefix_rule(pattern=["git", "show"], decision="allow")\n'})
    return codex, codex.thread_start(sandbox=Sandbox.read_only, approval_mode=ApprovalMode.deny_all)


# A login shell would drop the virtual environment from PATH.
KEEP_PATH = "allow_login_shell=false"


def read_only_tests() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=(KEEP_PATH,)))
    return codex, codex.thread_start(sandbox=Sandbox.read_only, approval_mode=ApprovalMode.deny_all)


def writable_tests() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=(KEEP_PATH,)))
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all)


def writable_temporary_folder() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                KEEP_PATH,
                'default_permissions="ci"',
                'permissions.ci.filesystem={":root"="read",":tmpdir"="write"}',
            )
        )
    )
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)


def quoted(path: object) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def distrust() -> str:
    """Otherwise Codex may trust the repository, and obey its .codex/config.toml."""
    return f'projects={{{quoted(Path.cwd())}={{trust_level="untrusted"}}}}'


def only_the_workspace_readable() -> tuple[Codex, Thread]:
    access = {":minimal": "read", sys.prefix: "read", sys.base_prefix: "read", Path.cwd(): "write", ":tmpdir": "write"}
    entries = ",".join(f'{quoted(path)}="{mode}"' for path, mode in access.items())
    settings = ('default_permissions="ci"', f"permissions.ci.filesystem={{{entries}}}", distrust())
    codex = Codex(CodexConfig(config_overrides=settings))
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)


def reviewed() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write)


def core_variables() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                'shell_environment_policy.inherit="core"',
                # A snapshot writes every variable to a file, the key included.
                "features.shell_snapshot=false",
                distrust(),
            )
        )
    )
    # Outside the sandbox, a command would read the key from /proc/PID/environ.
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all)


def in_repository() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(
        cwd=str(Path.cwd()), sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all
    )


def untrusted() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=(distrust(),)))
    return codex, codex.thread_start(
        cwd=str(Path.cwd()), sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all
    )


def with_network() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=("sandbox_workspace_write.network_access=true",)))
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all)
