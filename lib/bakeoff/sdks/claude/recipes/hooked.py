from claude_agent_sdk import ClaudeAgentOptions, HookContext, HookInput, HookJSONOutput, HookMatcher

from ..parts.log import log


def permits(call: object) -> bool:
    log("saw a call")
    return "forbidden" not in str(call)


async def policy(call: HookInput, call_id: str | None, context: HookContext) -> HookJSONOutput:
    allowed = permits(call.get("tool_input"))
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow" if allowed else "deny"}}


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        hooks={"PreToolUse": [HookMatcher(hooks=[policy])]},
        allowed_tools=["Bash(git --version)"],
    )
