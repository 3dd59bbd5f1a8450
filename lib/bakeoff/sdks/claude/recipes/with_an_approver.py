from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, PermissionResult, PermissionResultAllow, ToolPermissionContext


async def approve(tool: str, arguments: dict[str, Any], context: ToolPermissionContext) -> PermissionResult:
    return PermissionResultAllow()


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        sandbox={"enabled": True},
        can_use_tool=approve,
    )
