from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions

READ_ONLY = ".github"


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        sandbox={"enabled": True, "filesystem": {"denyWrite": [str(Path(READ_ONLY).resolve())]}},
        allowed_tools=["Bash"],
        disallowed_tools=[f"Edit({READ_ONLY}/**)"],
        permission_mode="acceptEdits",
    )
