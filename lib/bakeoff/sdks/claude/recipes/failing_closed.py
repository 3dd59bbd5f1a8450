from claude_agent_sdk import ClaudeAgentOptions, HookContext, HookInput, HookJSONOutput, HookMatcher

from ..parts.log import log


async def crashing(call: HookInput, call_id: str | None, context: HookContext) -> HookJSONOutput:
    log("about to raise")
    raise RuntimeError("a bug in our policy code")


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        hooks={"PreToolUse": [HookMatcher(hooks=[crashing], on_failure="block")]},
        allowed_tools=["Bash"],
    )
