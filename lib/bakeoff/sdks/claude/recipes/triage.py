"""The options that we would use in production. bakeoff fills the constants in for each run."""

import json
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, HookContext, HookInput, HookJSONOutput, HookMatcher

TOOLS = ["Bash", "Read", "Grep", "Glob"]
SCHEMA: dict[str, Any] | None = None
MODEL: str | None = None
MAX_TURNS = 30
MAX_USD: float | None = 2.0
SECONDS = 600
COMMANDS = ["python -m pytest"]
# What commands may see. bakeoff passes the folders of each run in this variable.
FOLDERS = json.loads(os.environ.get("TRIAGE_FOLDERS", "{}"))


def in_claudes_sandbox(options: ClaudeAgentOptions) -> None:
    readable = FOLDERS.get("readable", ["/usr", "/bin", "/lib", "/lib64", "/etc", sys.prefix, sys.base_prefix])
    writable = FOLDERS.get("writable", [str(Path.cwd())])
    keys = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
    options.allowed_tools = ["Bash"]
    options.sandbox = {
        "enabled": True,
        "failIfUnavailable": True,
        "allowUnsandboxedCommands": False,
        # Unsetting a key is not enough: a command would read it from /proc/PID/environ.
        "credentials": {"envVars": [{"name": name, "mode": "deny"} for name in keys]},
        "filesystem": {
            "denyRead": ["/", *FOLDERS.get("hidden", [])],
            "allowRead": [*readable, *writable],
            "allowWrite": writable,
            "denyWrite": FOLDERS.get("inputs", []),
        },
        # Tests use sockets of their own, and no other is within reach.
        "network": {"allowAllUnixSockets": sys.platform == "linux", "allowLocalBinding": True},
    }


def in_another_sandbox(options: ClaudeAgentOptions) -> None:
    """Claude's own needs bubblewrap and socat. This program runs its one argument in a sandbox."""
    if "shell" in FOLDERS:
        options.allowed_tools = ["Bash"]
        options.env["CLAUDE_CODE_SHELL_PREFIX"] = FOLDERS["shell"]


def by_exact_command(options: ClaudeAgentOptions) -> None:
    """A hook and not a `Bash(...)` rule, in which a test command's `&&`, `*`, comma or bracket would be syntax."""

    async def allow(call: HookInput, call_id: str | None, context: HookContext) -> HookJSONOutput:
        if call["hook_event_name"] != "PreToolUse" or call["tool_input"].get("command", "").strip() not in COMMANDS:
            return {}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}

    options.hooks = {"PreToolUse": [HookMatcher(matcher="Bash", hooks=[allow])]}


def confine(options: ClaudeAgentOptions) -> None:
    """With no tools, there is nothing to confine."""


def adjust(options: ClaudeAgentOptions) -> ClaudeAgentOptions:
    return options


def start() -> ClaudeAgentOptions:
    options = ClaudeAgentOptions(
        model=MODEL,
        # `tools` restricts; `allowed_tools` would only pre-approve.
        tools=TOOLS,
        # Both modes deny what they would have to ask about, since there is no `can_use_tool` to ask.
        permission_mode="acceptEdits" if "Edit" in TOOLS else "dontAsk",
        # Left out, this loads the repository's settings and runs its hooks.
        setting_sources=[],
        strict_mcp_config=True,
        # The prompt quotes a CI log, in which `@/some/file` would otherwise attach that file.
        verbatim_prompts=True,
        output_format={"type": "json_schema", "schema": SCHEMA} if SCHEMA else None,
        max_turns=MAX_TURNS,
        max_budget_usd=MAX_USD,
        max_buffer_size=64 * 2**20,
        # Only stream events give each response's final usage, which a run that is cut short needs.
        include_partial_messages=True,
        add_dirs=FOLDERS.get("inputs", []),
        env={
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
            "CLAUDE_CODE_MAX_RETRIES": "3",
            # Otherwise a suite that takes over two minutes goes to the background, and loses its exit code.
            "BASH_DEFAULT_TIMEOUT_MS": str(round(SECONDS * 1000)),
            "BASH_MAX_TIMEOUT_MS": str(round(SECONDS * 1000)),
            # Read before each command.
            "CLAUDE_ENV_FILE": FOLDERS.get("startup", os.devnull),
        },
    )
    confine(options)
    return adjust(options)


def resume(session_id: str) -> ClaudeAgentOptions:
    """A session keeps its history and not its restrictions, so they are all passed again."""
    return replace(start(), resume=session_id)
