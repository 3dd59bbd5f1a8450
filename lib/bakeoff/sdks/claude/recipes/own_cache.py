import tempfile

from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    # Not ~/.cache itself, where a command could leave something for your next build to run.
    cache = tempfile.mkdtemp()
    return ClaudeAgentOptions(
        sandbox={"enabled": True, "filesystem": {"allowWrite": [cache]}},
        allowed_tools=["Bash"],
        permission_mode="acceptEdits",
        env={"XDG_CACHE_HOME": cache},
    )
