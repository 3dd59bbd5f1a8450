from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        allowed_tools=["Bash", "Read"],
        permission_mode="acceptEdits",
    )
