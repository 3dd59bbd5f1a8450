import subprocess
import sys
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    # A CI checkout keeps its token in these, and commands need to read .git/config.
    for section in ("remote.origin", "http.https://github.com/"):
        subprocess.run(["git", "config", "--remove-section", section])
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
