from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        sandbox={"enabled": True, "failIfUnavailable": True, "allowUnsandboxedCommands": False},
        allowed_tools=["Bash"],
        permission_mode="acceptEdits",
        setting_sources=[],
    )
