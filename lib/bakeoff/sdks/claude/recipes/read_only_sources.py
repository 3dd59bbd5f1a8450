from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        permission_mode="dontAsk",
        allowed_tools=["Bash"],
        sandbox={"enabled": True, "filesystem": {"denyWrite": [str(Path.cwd())]}},
        # A repository's settings could exempt a command from the sandbox.
        setting_sources=[],
    )
