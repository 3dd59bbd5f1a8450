from typing import Any

from claude_agent_sdk import (
    ClaudeAgentOptions,
    PermissionResult,
    PermissionResultAllow,
    PermissionResultDeny,
    ToolPermissionContext,
)

from ..parts.log import log


def permits(call: object) -> bool:
    log("saw a call")
    return "forbidden" not in str(call)


async def ask_policy(tool: str, arguments: dict[str, Any], context: ToolPermissionContext) -> PermissionResult:
    return PermissionResultAllow() if permits(arguments) else PermissionResultDeny(message="Refused by policy.")


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        can_use_tool=ask_policy,
        allowed_tools=["Bash(git --version)"],
    )
