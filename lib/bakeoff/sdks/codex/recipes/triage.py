"""The options that we would use in production. bakeoff fills the constants in for each run."""

import json
import os
import sys
from pathlib import Path

from openai_codex import ApprovalMode, Codex, CodexConfig, Thread, TurnHandle
from openai_codex.models import JsonObject

from .common import FEWER_TOOLS, PROVIDER

SCHEMA: JsonObject | None = None
MODEL: str | None = None
# What commands may see. bakeoff passes the folders of each run in this variable.
FOLDERS = json.loads(os.environ.get("TRIAGE_FOLDERS", "{}"))


def quoted(path: object) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def with_a_profile() -> tuple[str, ...]:
    """The repository stays writable, as builds need."""
    access = dict.fromkeys([":minimal", *FOLDERS.get("readable", [sys.prefix, sys.base_prefix])], "read")
    access |= dict.fromkeys(FOLDERS.get("hidden", []), "deny")
    access |= dict.fromkeys(FOLDERS.get("writable", [Path.cwd(), ":tmpdir"]), "write")
    startup = Path(FOLDERS.get("startup", os.devnull))
    return (
        'default_permissions="ci"',
        "permissions.ci.filesystem={" + ",".join(f'{quoted(path)}="{mode}"' for path, mode in access.items()) + "}",
        # With the network simply off, a test's loopback port, `asyncio.to_thread` and a Node child's output all break.
        # This gives commands a network of their own, and a proxy that allows no host.
        "permissions.ci.network.enabled=true",
        "features.network_proxy=true",
        # Tests use sockets of their own, and no other is within reach.
        f"permissions.ci.network.dangerously_allow_all_unix_sockets={json.dumps(sys.platform == 'linux')}",
        # Read by bash, or by zsh, before each command.
        f"shell_environment_policy.set.BASH_ENV={quoted(startup)}",
        f"shell_environment_policy.set.ZDOTDIR={quoted(startup.parent)}",
    )


def confine() -> tuple[str, ...]:
    return "features.shell_tool=false", 'sandbox_mode="read-only"'


def adjust(config: CodexConfig) -> CodexConfig:
    return config


def connect() -> Codex:
    settings = (
        *PROVIDER,
        "model_providers.ci.request_max_retries=2",
        "model_providers.ci.stream_max_retries=1",
        "features.unbounded_connection_retries=false",
        *FEWER_TOOLS,
        # Without this, Codex trusts the repository and starts the commands in its .codex/config.toml.
        f'projects={{{quoted(Path.cwd())}={{trust_level="untrusted"}}}}',
        "project_doc_max_bytes=0",
        # A login shell would drop the virtual environment from PATH.
        "allow_login_shell=false",
        'shell_environment_policy.exclude=["CODEX_API_KEY", "OPENAI_API_KEY"]',
        # Snapshots write every variable to disk, the key included.
        "features.shell_snapshot=false",
        *confine(),
    )
    return Codex(adjust(CodexConfig(config_overrides=settings)))


def start() -> tuple[Codex, Thread]:
    codex = connect()
    # The default, auto_review, lets a second model request approve a step outside the sandbox.
    return codex, codex.thread_start(model=MODEL, approval_mode=ApprovalMode.deny_all)


def resume(thread_id: str) -> tuple[Codex, Thread]:
    codex = connect()
    return codex, codex.thread_resume(thread_id, model=MODEL, approval_mode=ApprovalMode.deny_all)


def turn(thread: Thread, prompt: str) -> TurnHandle:
    return thread.turn(prompt, output_schema=SCHEMA)
