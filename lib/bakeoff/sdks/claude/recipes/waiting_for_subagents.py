from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(allowed_tools=["Bash", "Read", "Write"], wait_for_background_agents=True)
