from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions()


def resume(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(resume=session_id)
