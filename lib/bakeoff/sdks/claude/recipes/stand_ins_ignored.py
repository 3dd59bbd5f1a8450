from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions

# On Linux the sandbox puts a special file at each of these paths, and git refuses to add one.
STAND_INS = ".bash_profile .bashrc .gitconfig .gitmodules .idea .mcp.json .profile .ripgreprc .vscode .zprofile .zshrc"


def start() -> ClaudeAgentOptions:
    Path(".git/info").mkdir(parents=True, exist_ok=True)
    with Path(".git/info/exclude").open("a") as ignored:
        print("", *(f"/{name}" for name in (*STAND_INS.split(), ".claude")), sep="\n", file=ignored)
    return ClaudeAgentOptions(
        sandbox={"enabled": True},
        allowed_tools=["Bash"],
        permission_mode="acceptEdits",
    )
