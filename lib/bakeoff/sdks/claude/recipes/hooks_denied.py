from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions

# The folder that core.hooksPath leads into. The sandbox guards only .git/hooks unasked.
HOOKS = ".husky"


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        sandbox={"enabled": True, "filesystem": {"denyWrite": [str(Path(HOOKS).resolve())]}},
        allowed_tools=["Bash"],
        disallowed_tools=[f"Edit({HOOKS}/**)"],
        permission_mode="acceptEdits",
    )
