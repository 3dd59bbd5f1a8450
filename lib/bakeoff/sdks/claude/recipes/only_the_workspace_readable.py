import sys
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    readable = [str(Path.cwd()), "/usr", "/bin", "/lib", "/lib64", "/etc", sys.prefix, sys.base_prefix]
    return ClaudeAgentOptions(
        sandbox={
            "enabled": True,
            "failIfUnavailable": True,
            "allowUnsandboxedCommands": False,
            "filesystem": {"denyRead": ["/"], "allowRead": readable},
        },
        allowed_tools=["Bash"],
        permission_mode="acceptEdits",
        setting_sources=[],
    )
