import json
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    # Every process that works in this folder loads this file.
    Path(".claude").mkdir(exist_ok=True)
    with Path(".claude/settings.local.json").open("x") as file:
        json.dump({"permissions": {"deny": ["Bash", "Edit", "Write"]}}, file)
    return ClaudeAgentOptions()


def resume(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(resume=session_id)
