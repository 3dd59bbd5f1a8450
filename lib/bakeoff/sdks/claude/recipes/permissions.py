"""Claude: permissions."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from claude_agent_sdk import (
    ClaudeAgentOptions,
    HookContext,
    HookInput,
    HookJSONOutput,
    HookMatcher,
    PermissionResult,
    PermissionResultAllow,
    PermissionResultDeny,
    ToolPermissionContext,
)

from .common import log


def permits(call: object) -> bool:
    log("saw a call")
    return "forbidden" not in str(call)


async def ask_policy(tool: str, arguments: dict[str, Any], context: ToolPermissionContext) -> PermissionResult:
    return PermissionResultAllow() if permits(arguments) else PermissionResultDeny(message="Refused by policy.")


def callback() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        can_use_tool=ask_policy,
        allowed_tools=["Bash(git --version)"],
    )


async def policy(call: HookInput, call_id: str | None, context: HookContext) -> HookJSONOutput:
    allowed = permits(call.get("tool_input"))
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow" if allowed else "deny"}}


def hooked() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        hooks={"PreToolUse": [HookMatcher(hooks=[policy])]},
        allowed_tools=["Bash(git --version)"],
    )


async def crashing(call: HookInput, call_id: str | None, context: HookContext) -> HookJSONOutput:
    log("about to raise")
    raise RuntimeError("a bug in our policy code")


def crashing_hook() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        hooks={"PreToolUse": [HookMatcher(hooks=[crashing])]},
        allowed_tools=["Bash"],
    )


def failing_closed() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        hooks={"PreToolUse": [HookMatcher(hooks=[crashing], on_failure="block")]},
        allowed_tools=["Bash"],
    )


def git_show() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        permission_mode="dontAsk",
        allowed_tools=["Bash(git show *)"],
    )


def pytest_allowed() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        permission_mode="dontAsk",
        allowed_tools=["Bash(python -m pytest *)"],
    )


def read_only_sources() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        permission_mode="dontAsk",
        allowed_tools=["Bash"],
        sandbox={"enabled": True, "filesystem": {"denyWrite": [str(Path.cwd())]}},
        # A repository's settings could exempt a command from the sandbox.
        setting_sources=[],
    )


def sandboxed_shell() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        sandbox={"enabled": True},
        allowed_tools=["Bash"],
    )


async def approve(tool: str, arguments: dict[str, Any], context: ToolPermissionContext) -> PermissionResult:
    return PermissionResultAllow()


def with_an_approver() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        sandbox={"enabled": True},
        can_use_tool=approve,
    )


def no_way_out() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        sandbox={"enabled": True, "allowUnsandboxedCommands": False},
        can_use_tool=approve,
        # A repository's settings could exempt a command from the sandbox.
        setting_sources=[],
    )


def sandbox_required() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        sandbox={"enabled": True, "failIfUnavailable": True},
        allowed_tools=["Bash"],
    )


def keys_denied() -> ClaudeAgentOptions:
    # Unsetting a key is not enough: a command would read it from /proc/PID/environ.
    keys = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
    return ClaudeAgentOptions(
        sandbox={
            "enabled": True,
            "failIfUnavailable": True,
            "allowUnsandboxedCommands": False,
            "credentials": {"envVars": [{"name": name, "mode": "deny"} for name in keys]},
        },
        allowed_tools=["Bash"],
        setting_sources=[],
    )


def only_the_workspace_readable() -> ClaudeAgentOptions:
    readable = [str(Path.cwd()), "/usr", "/bin", "/lib", "/lib64", "/etc", sys.prefix, sys.base_prefix]
    return ClaudeAgentOptions(
        sandbox={
            "enabled": True,
            "failIfUnavailable": True,
            "allowUnsandboxedCommands": False,
            "filesystem": {"denyRead": ["/"], "allowRead": readable},
        },
        allowed_tools=["Bash"],
        permission_mode="acceptEdits",
        setting_sources=[],
    )


def repository_ignored() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        sandbox={"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False},
        allowed_tools=["Bash"],
        permission_mode="acceptEdits",
        setting_sources=[],
    )


def verbatim() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(verbatim_prompts=True)


def allowing(*hosts: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        sandbox={"enabled": True, "network": {"allowedDomains": list(hosts), "strictAllowlist": True}},
        allowed_tools=["Bash"],
        # A repository's settings could add hosts.
        setting_sources=[],
    )


def one_host() -> ClaudeAgentOptions:
    return allowing("127.0.0.1")


def two_hosts() -> ClaudeAgentOptions:
    return allowing("127.0.0.1", "127.0.0.2")


def usual_traffic() -> ClaudeAgentOptions:
    # Empty is the default. bakeoff sets this variable for its other runs.
    return ClaudeAgentOptions(env={"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": ""})


def essential_traffic() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(env={"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"})


def own_cache() -> ClaudeAgentOptions:
    # Not ~/.cache itself, where a command could leave something for your next build to run.
    cache = tempfile.mkdtemp()
    return ClaudeAgentOptions(
        sandbox={"enabled": True, "filesystem": {"allowWrite": [cache]}},
        allowed_tools=["Bash"],
        permission_mode="acceptEdits",
        env={"XDG_CACHE_HOME": cache},
    )
