"""What bakeoff's own triage adds to the starter."""

from dataclasses import replace
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, HookContext, HookInput, HookJSONOutput, HookMatcher

from .starter import start

COMMANDS = ["python -m pytest"]


def in_another_sandbox(options: ClaudeAgentOptions, seen: dict[str, Any]) -> None:
    """Claude's own needs bubblewrap and socat. This program runs its one argument in a sandbox."""
    if "shell" in seen:
        options.allowed_tools = ["Bash"]
        options.env["CLAUDE_CODE_SHELL_PREFIX"] = seen["shell"]


def by_exact_command(options: ClaudeAgentOptions, seen: dict[str, Any]) -> None:
    """A hook and not a `Bash(...)` rule, in which a test command's `&&`, `*`, comma or bracket would be syntax."""

    async def allow(call: HookInput, call_id: str | None, context: HookContext) -> HookJSONOutput:
        if call["hook_event_name"] != "PreToolUse" or call["tool_input"].get("command", "").strip() not in COMMANDS:
            return {}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}

    options.hooks = {"PreToolUse": [HookMatcher(matcher="Bash", hooks=[allow])]}


def no_commands(options: ClaudeAgentOptions, seen: dict[str, Any]) -> None:
    """With no tools, there is nothing to confine."""


def resume(session_id: str, seen: dict[str, Any]) -> ClaudeAgentOptions:
    """A session keeps its history and not its restrictions, so they are all passed again."""
    return replace(start(seen), resume=session_id)
