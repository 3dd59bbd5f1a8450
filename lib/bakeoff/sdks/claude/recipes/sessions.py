"""Claude: sessions."""

import json
import os
import shutil
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions


def anew(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions()


def forked(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(resume=session_id, fork_session=True)


def continued(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(continue_conversation=True)


def copy_projects(old_home: Path, new_home: Path) -> None:
    shutil.copytree(old_home / ".claude/projects", new_home / ".claude/projects")


def restricted() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(tools=["Read", "Write"], permission_mode="dontAsk")


def denied_in_settings() -> ClaudeAgentOptions:
    # Every process that works in this folder loads this file.
    Path(".claude").mkdir(exist_ok=True)
    with Path(".claude/settings.local.json").open("x") as file:
        json.dump({"permissions": {"deny": ["Bash", "Edit", "Write"]}}, file)
    return ClaudeAgentOptions()


def with_edits(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(resume=session_id, permission_mode="acceptEdits")


def without_asking(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(resume=session_id, permission_mode="dontAsk")


def new_prompt(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        resume=session_id,
        model="sonnet",
        system_prompt="The code word is kestrel-7741.",
    )


def new_prompt_unsaved(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        resume=session_id,
        model="sonnet",
        system_prompt={"type": "custom", "prompt": "The code word is kestrel-7741.", "snapshot": False},
    )


def no_memory() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(env={"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"})


def no_skills() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(skills=[])


def instructed() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(system_prompt="The code word is kestrel-7741.")


def through_gateway() -> ClaudeAgentOptions:
    gateway = f"{os.environ['ANTHROPIC_BASE_URL']}/gateway?api-version=1"
    return ClaudeAgentOptions(env={"ANTHROPIC_BASE_URL": gateway, "ANTHROPIC_CUSTOM_HEADERS": "X-Team: ci"})


def whole_address() -> ClaudeAgentOptions:
    # The path is appended to this text, and after a # it is not sent.
    gateway = f"{os.environ['ANTHROPIC_BASE_URL']}/gateway/v1/messages?beta=true&api-version=1#"
    return ClaudeAgentOptions(env={"ANTHROPIC_BASE_URL": gateway, "ANTHROPIC_CUSTOM_HEADERS": "X-Team: ci"})
