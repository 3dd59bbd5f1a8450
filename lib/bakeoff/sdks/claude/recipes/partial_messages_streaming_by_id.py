from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(include_partial_messages=True)


def resume(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(resume=session_id, include_partial_messages=True)
