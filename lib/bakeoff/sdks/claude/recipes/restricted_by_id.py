from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(tools=["Read", "Write"], permission_mode="dontAsk")


def resume(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(resume=session_id)
