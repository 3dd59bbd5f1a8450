# /// script
# requires-python = ">=3.11"
# dependencies = [
#   "cursor-sdk==1.1.0", "jsonschema>=4", "kingfisher-secret-scanner==1.5.0", "httpx2[socks]>=2.18,<3",
# ]
# ///
"""An agent for CI on the Cursor SDK. It does the task in PROMPT, below, and prints the report as JSON.

    uv run FILE --repo DIR --log FILE --test-command CMD

It needs CURSOR_API_KEY, CURSOR_MODEL_ID, Linux and the package bubblewrap. The limits are tool calls and time.
With no valid report it prints none, and exits with 1. It works in a throwaway copy of DIR.

Cursor's bridge runs in a sandbox that hides your files and processes. The bridge needs the network and holds the key,
so only Cursor's own sandbox keeps commands from those two, and that has never been seen to hold: nothing here has been
run against Cursor's service, and `bakeoff check` can't test it. What a command prints reaches Cursor unmasked.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from cursor_sdk import (
    AgentOptions,
    Client,
    CursorAgentError,
    CustomTool,
    CustomToolContext,
    LocalAgentOptions,
    RateLimitError,
    SandboxOptions,
    SDKToolUseMessage,
)

from ...isolation.bubblewrap import bubblewrap
from ..shared_starter import command_line, folders
from ..triage_task import SCHEMA

MODEL: str | None = None
# tools.allowlist: `await` waits for a long command. With `task`, a subagent would get its own tools back.
TOOLS = ["shell", "await", "read", "grep", "glob", "ls"]
MAX_CALLS = 30
SECONDS = 600
KEPT = r"CURSOR_(BACKEND_URL|MODEL_ID)"
# permissions.keys-hidden: the bridge would inherit the variable, and hand it to commands.
KEY = os.environ.pop("CURSOR_API_KEY", None)
REPORTS: list[Mapping[str, Any]] = []


def confine(seen: dict[str, Any]) -> list[str]:
    # As root with no capabilities, the bridge could not start Cursor's own sandbox inside this one.
    return [*bubblewrap(seen, network=True), "--uid", str(os.getuid() or 65534), "--"]


def bridge(seen: dict[str, Any]) -> list[str]:
    """The command that starts it, with a home of its own."""
    installed = Path(str(metadata.distribution("cursor-sdk").locate_file("cursor_sdk/_vendor/bridge"))).resolve()
    (home := Path.home() / ".bridge").mkdir(exist_ok=True)
    certificates = [path for name, path in os.environ.items() if name.startswith(("SSL_CERT_", "NODE_EXTRA_CA_"))]
    # permissions.repo-cannot-loosen-sandbox: the bridge reads its sandbox.json whatever the setting sources are.
    policy = [str(Path(".cursor").resolve())] if Path(".cursor/sandbox.json").exists() else []
    more = {"readable": [str(installed), *certificates], "writable": [str(home)], "hidden": policy}
    sandbox = confine(seen | {name: [*seen[name], *paths] for name, paths in more.items()})
    variables = {"HOME": home, "TMPDIR": home, "BASH_ENV": seen["startup"], "ZDOTDIR": Path(seen["startup"]).parent}
    return [*sandbox, "env", *(f"{n}={v}" for n, v in variables.items()), str(installed / "bin/cursor-sdk-bridge")]


def keep(report: Mapping[str, Any], context: CustomToolContext) -> str:
    REPORTS.append(report)
    return "The report was received. End your turn."


def adjust(options: AgentOptions) -> AgentOptions:
    """The place for changes of your own."""
    return options


def start(seen: dict[str, Any] | None = None) -> AgentOptions:
    # There is no output schema, so the report is the input of a custom tool.
    description = "Submit your final report. Call this once, as your last action."
    report = CustomTool(execute=keep, description=description, input_schema=SCHEMA)
    # The dataclasses, because a misspelt key in a dict is accepted and ignored.
    local = LocalAgentOptions(
        cwd=str(Path.cwd()),
        dirs=(seen or folders())["inputs"] or None,
        setting_sources=[],  # permissions.repo-config-inert
        # permissions.network-blocked: off by default, and then every command runs unasked and unconfined.
        sandbox_options=SandboxOptions(enabled=True) if "shell" in TOOLS else None,
        custom_tools={"submit_report": report} if SCHEMA else None,
    )
    # Custom tools belong to the group `mcp`, and vanish without it.
    tools = [*TOOLS, "mcp"] if SCHEMA else TOOLS
    return adjust(AgentOptions(model=MODEL or os.environ.get("CURSOR_MODEL_ID"), api_key=KEY, tools=tools, local=local))


def patiently(call: Callable[..., Any], *arguments: object) -> Any:
    """streaming.rate-limit-retried: the client does not ask again by itself."""
    for seconds in (0.5, 1, 2):
        try:
            return call(*arguments)
        except RateLimitError:
            time.sleep(seconds)
    return call(*arguments)


def ask(client: Client, prompt: str, seen: dict[str, Any]) -> None:
    run, calls = patiently(patiently(client.agents.create, start(seen)).send, prompt), set()
    deadline = threading.Timer(SECONDS, run.cancel)
    deadline.daemon = True
    deadline.start()
    for event in run.events():
        if isinstance(event.sdk_message, SDKToolUseMessage):
            calls.add(event.sdk_message.call_id)
        if len(calls) > MAX_CALLS:
            sys.exit(f"The run was stopped at its limit of {MAX_CALLS} tool calls (MAX_CALLS).")
    deadline.cancel()
    # streaming.failure-is-not-success: a run that fails does not raise.
    if (ended := run.wait()).status == "cancelled":
        sys.exit(f"The run was stopped at its limit of {SECONDS} seconds (SECONDS).")
    if ended.status != "finished":
        sys.exit(f"The run ended as {ended.status}: {ended.error_code or 'no code'}. {ended.error_message or ''}")


def triage(prompt: str, seen: dict[str, Any]) -> object:
    # The model is not shown custom tools until it looks them up.
    how = "Give your answer by calling the tool `submit_report` of the MCP server `custom-user-tools`."
    try:
        # streaming.nothing-outlives-parent: only closing the client ends the bridge.
        with Client.launch_bridge(bridge(seen), workspace=Path.cwd()) as client:
            ask(client, f"{prompt}\n\n{how}", seen)
    except CursorAgentError as error:
        sys.exit(f"The run failed: {error.proto_error_code or error.code or 'no code'}. {error.message}")
    return dict(REPORTS[-1]) if REPORTS else None


def main() -> None:
    command_line(triage, KEPT)


if __name__ == "__main__":
    main()
