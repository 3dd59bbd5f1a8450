from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        sandbox={"enabled": True},
        allowed_tools=["Bash"],
    )
