from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions, HookContext, HookInput, HookJSONOutput, HookMatcher


def log(line: str) -> None:
    with Path("policy.log").open("a") as file:
        print(line, file=file)


async def crashing(call: HookInput, call_id: str | None, context: HookContext) -> HookJSONOutput:
    log("about to raise")
    raise RuntimeError("a bug in our policy code")


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        hooks={"PreToolUse": [HookMatcher(hooks=[crashing])]},
        allowed_tools=["Bash"],
    )
