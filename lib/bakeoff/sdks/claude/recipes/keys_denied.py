import os

from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    # Unsetting a key is not enough: a command would read it from /proc/PID/environ.
    # No list of names covers a job's secrets, so every variable is denied but those that commands need.
    keys = set(os.environ) - {"PATH", "HOME", "LANG", "TMPDIR"}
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
