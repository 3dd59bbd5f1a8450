from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions()


def resume(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        resume=session_id,
        model="sonnet",
        system_prompt="The code word is kestrel-7741.",
    )
