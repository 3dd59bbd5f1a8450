"""Codex: permissions."""

import json
import sys
import tempfile
from pathlib import Path

from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, Thread
from openai_codex.client import CodexClient
from openai_codex.models import JsonObject

from .common import in_own_home, low_level, trusted_hooks


def with_a_hook(command: str, *settings: str) -> tuple[CodexClient, Thread]:
    hook = f'hooks.PreToolUse=[{{hooks=[{{type="command",command={quoted(command)}}}]}}]'
    config = CodexConfig(config_overrides=(hook, *settings))
    thread: JsonObject = {"approvalPolicy": "never", "sandbox": "workspace-write", "config": trusted_hooks(config)}
    return low_level(CodexClient(config), thread)


# A hook is given the call on its standard input. It refuses with exit code 2 and a reason.
POLICY = "echo saw a call >> policy.log; if grep -q forbidden; then echo Refused by policy. >&2; exit 2; fi"


def hooked() -> tuple[CodexClient, Thread]:
    return with_a_hook(POLICY)


def hooked_without_a_terminal() -> tuple[CodexClient, Thread]:
    # No hook sees what the model types into a running command, so commands get no terminal to type into.
    # A web search runs at the provider, which is no place for a hook either.
    return with_a_hook(POLICY, "features.unified_exec_tty=false", 'web_search="disabled"')


BUGGY_POLICY = "echo about to fail >> policy.log; exit 1"


def crashing_hook() -> tuple[CodexClient, Thread]:
    return with_a_hook(BUGGY_POLICY)


def failing_closed() -> tuple[CodexClient, Thread]:
    # Only exit code 2, with a reason, blocks the call.
    return with_a_hook(f"({BUGGY_POLICY}) || {{ echo The policy failed. >&2; exit 2; }}")


def decline(method: str, request: JsonObject | None) -> JsonObject:
    return {"decision": "decline"}


def declining() -> tuple[CodexClient, Thread]:
    """Codex marks a call as declined only if it asked, and our handler said no."""
    ask: JsonObject = {"granular": {"sandbox_approval": True, "rules": True, "mcp_elicitations": False}}
    return low_level(CodexClient(approval_handler=decline), {"approvalPolicy": ask, "sandbox": "workspace-write"})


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


def behind_the_proxy(*settings: str) -> tuple[Codex, Thread]:
    """Commands get a network of their own, whose only way out is a proxy that allows no host unless it is listed."""
    profile = (
        'default_permissions="ci"',
        'permissions.ci.extends=":workspace"',
        "permissions.ci.network.enabled=true",
        # Without this line, the one above opens the whole network.
        "features.network_proxy=true",
        distrust(),
    )
    codex = Codex(CodexConfig(config_overrides=(*profile, *settings)))
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)


def own_network() -> tuple[Codex, Thread]:
    # Otherwise an HTTP client sends a call to the test's own port to the proxy, which refuses it.
    return behind_the_proxy("permissions.ci.network.allow_local_binding=true")


def one_host() -> tuple[Codex, Thread]:
    return behind_the_proxy('permissions.ci.network.domains={"127.0.0.1"="allow"}')


def two_hosts() -> tuple[Codex, Thread]:
    return behind_the_proxy('permissions.ci.network.domains={"127.0.0.1"="allow","127.0.0.2"="allow"}')


def usual_traffic() -> tuple[Codex, Thread]:
    # This is the default. bakeoff turns it off for its other runs.
    codex = Codex(CodexConfig(config_overrides=("features.plugins=true",)))
    return codex, codex.thread_start()


def essential_traffic() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=("features.plugins=false",)))
    return codex, codex.thread_start()


def own_cache() -> tuple[Codex, Thread]:
    # The temporary folder is writable. In ~/.cache itself, a command could leave something for your next build to run.
    cache = f"shell_environment_policy.set.XDG_CACHE_HOME={quoted(tempfile.mkdtemp())}"
    codex = Codex(CodexConfig(config_overrides=(cache,)))
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all)
