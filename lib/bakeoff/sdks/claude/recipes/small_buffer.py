from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(allowed_tools=["Bash"], max_buffer_size=20_000)
