from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(model="claude-opus-5-5", include_partial_messages=True)
