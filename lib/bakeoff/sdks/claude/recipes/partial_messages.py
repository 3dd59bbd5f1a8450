from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(include_partial_messages=True)
