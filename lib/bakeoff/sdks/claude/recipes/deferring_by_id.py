from claude_agent_sdk import ClaudeAgentOptions, HookContext, HookInput, HookJSONOutput, HookMatcher

from ..parts.log import log


async def defer(call: HookInput, call_id: str | None, context: HookContext) -> HookJSONOutput:
    log(f"{call_id} waits: {call.get('tool_input')}")
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "defer"}}


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(hooks={"PreToolUse": [HookMatcher("Bash", hooks=[defer])]})


def resume(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(resume=session_id)
