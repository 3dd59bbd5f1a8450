import shutil
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions()


def resume(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(resume=session_id)


def carry(old_home: Path, new_home: Path) -> None:
    shutil.copytree(old_home / ".claude/projects", new_home / ".claude/projects")
