from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    # Unsetting a key is not enough: a command would read it from /proc/PID/environ.
    keys = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
    return ClaudeAgentOptions(
        sandbox={
            "enabled": True,
            "failIfUnavailable": True,
            "allowUnsandboxedCommands": False,
            "credentials": {"envVars": [{"name": name, "mode": "deny"} for name in keys]},
        },
        allowed_tools=["Bash"],
        setting_sources=[],
    )
