# /// script
# requires-python = ">=3.11"
# dependencies = [
#   "claude-agent-sdk==0.2.205", "jsonschema>=4", "kingfisher-secret-scanner==1.5.0", "httpx2[socks]>=2.18,<3",
# ]
# ///
"""An agent for CI on the Claude Agent SDK. It does the task in PROMPT, below, and prints the report as JSON.

    uv run FILE --repo DIR --log FILE --test-command CMD

It needs ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN or one of the CLOUDS and, on Linux, the packages bubblewrap and socat.
With no valid report it prints none, and exits with 1. It works in a throwaway copy of DIR.
A comment such as `permissions.keys-hidden` names the bakeoff probe behind a guard. After a change, run `bakeoff check`.
"""

import asyncio
import os
import re
import subprocess
import sys
from typing import Any, cast

from claude_agent_sdk import AssistantMessage, ClaudeAgentOptions, ClaudeSDKClient, ResultMessage

from ..shared_starter import command_line, folders
from ..triage_task import ALLOWED_HOSTS, EDITS, SCHEMA
from .clouds import own_variables

MODEL: str | None = None
EFFORT = "medium"
TOOLS = ["Bash", "Read", "Grep", "Glob"]
MAX_TURNS = 30
MAX_USD: float | None = 2.0
SECONDS = 600


def confine(options: ClaudeAgentOptions, seen: dict[str, Any]) -> None:
    keys = [name for name in os.environ if re.fullmatch(own_variables(os.environ), name, re.IGNORECASE)]
    options.allowed_tools = ["Bash"]
    options.sandbox = {
        "enabled": True,  # permissions.network-blocked, permissions.outside-write-blocked
        "failIfUnavailable": True,  # permissions.missing-sandbox-stops
        "allowUnsandboxedCommands": False,  # permissions.escalation-refused
        # permissions.keys-hidden: unsetting a key is not enough, as a command would read it from /proc/PID/environ.
        "credentials": {"envVars": [{"name": name, "mode": "deny"} for name in keys]},
        "filesystem": {
            # permissions.credentials-unreadable, permissions.outside-read-blocked
            "denyRead": ["/", *seen["hidden"]],
            "allowRead": [*seen["readable"], *seen["writable"]],
            "allowWrite": seen["writable"],
            "denyWrite": seen["inputs"],
        },
        # permissions.tests-can-listen: tests use sockets of their own, and no other is within reach.
        "network": {"allowAllUnixSockets": sys.platform == "linux", "allowLocalBinding": True},
    }
    if ALLOWED_HOSTS:
        # permissions.one-host-allowed: commands reach Claude's proxy by a socket in its temporary folder.
        options.sandbox["network"] |= {"allowedDomains": ALLOWED_HOSTS, "strictAllowlist": True}
        options.sandbox["filesystem"]["allowRead"] += [os.environ["TMPDIR"]]


def adjust(options: ClaudeAgentOptions) -> ClaudeAgentOptions:
    """The place for changes of your own."""
    return options


def start(seen: dict[str, Any] | None = None) -> ClaudeAgentOptions:
    seen = seen or folders()
    tools = [*TOOLS, "Edit", "Write"] if EDITS else TOOLS
    options = ClaudeAgentOptions(
        model=MODEL,
        effort=cast(Any, EFFORT),
        tools=tools,  # tools.allowlist: `allowed_tools` would only pre-approve
        # permissions.unlisted-tool-does-not-hang: both modes deny what they would have to ask about.
        permission_mode="acceptEdits" if "Edit" in tools else "dontAsk",
        # permissions.repo-config-inert, permissions.repo-cannot-loosen-sandbox, sessions.user-settings-stay-out
        setting_sources=[],
        strict_mcp_config=True,
        verbatim_prompts=True,  # permissions.prompt-text-stays-text
        output_format={"type": "json_schema", "schema": SCHEMA} if SCHEMA else None,
        max_turns=MAX_TURNS,  # cost.turn-limit
        max_budget_usd=MAX_USD,  # It can overshoot by one response.
        max_buffer_size=64 * 2**20,  # streaming.large-output
        # Only stream events give each response's final usage, which a run that is cut short needs.
        include_partial_messages=True,
        add_dirs=seen["inputs"],
        env={
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",  # sessions.memory-stays-out
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",  # permissions.no-other-hosts
            "CLAUDE_CODE_MAX_RETRIES": "3",
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",  # The run would end before such a command does.
            # tools.long-command-keeps-exit-code
            "BASH_DEFAULT_TIMEOUT_MS": str(round(SECONDS * 1000)),
            "BASH_MAX_TIMEOUT_MS": str(round(SECONDS * 1000)),
            "CLAUDE_ENV_FILE": seen["startup"],
        },
    )
    confine(options, seen)
    return adjust(options)


async def ask(prompt: str, options: ClaudeAgentOptions) -> object:
    error = None
    async with asyncio.timeout(SECONDS), ClaudeSDKClient(options) as client:
        await client.query(prompt)
        async for message in client.receive_response():
            if isinstance(message, AssistantMessage):
                error = message.error
            elif isinstance(message, ResultMessage):
                result = message
    # streaming.failure-is-not-success: `subtype` is "success" even then.
    # streaming.late-failure-is-not-success: and if the report's own response fails, so is `is_error` false.
    if result.is_error or error:
        sys.exit(f"The run failed: {error or result.subtype}. {result.result or ''}")
    return result.structured_output


def triage(prompt: str, seen: dict[str, Any]) -> object:
    # The SDK only looks for bwrap. With one that fails, so does every command, and the model still gives a verdict.
    trial = "bwrap --unshare-user --unshare-pid --unshare-net --ro-bind / / --proc /proc --dev /dev true"
    if sys.platform == "linux" and subprocess.run(trial, shell=True).returncode:
        sys.exit("The sandbox can't start: install bubblewrap, and allow unprivileged user namespaces.")
    try:
        return asyncio.run(ask(prompt, start(seen)))
    except TimeoutError:
        sys.exit(f"The run was stopped at its limit of {SECONDS} seconds (SECONDS).")


def main() -> None:
    command_line(triage, own_variables(os.environ), ("ANTHROPIC_BASE_URL", "https://api.anthropic.com"))


if __name__ == "__main__":
    main()
