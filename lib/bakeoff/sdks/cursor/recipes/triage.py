"""The options that we would use in production. bakeoff fills the constants in for each run."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cursor_sdk import AgentOptions, CustomTool, CustomToolContext, LocalAgentOptions, SandboxOptions

TOOLS = ["shell", "await", "read", "grep", "glob", "ls"]
SCHEMA: dict[str, Any] | None = None
MODEL: str | None = None
FOLDERS = json.loads(os.environ.get("TRIAGE_FOLDERS", "{}"))
# The bridge inherits this environment, and hands it to every command.
KEY = os.environ.pop("CURSOR_API_KEY", None)


def acknowledge(report: Mapping[str, Any], context: CustomToolContext) -> str:
    return "The report was received. End your turn."


def adjust(options: AgentOptions) -> AgentOptions:
    return options


def start() -> AgentOptions:
    # There is no output schema, so the report is the input of a custom tool.
    description = "Submit your final report. Call this once, as your last action."
    report = CustomTool(execute=acknowledge, description=description, input_schema=SCHEMA)
    # The dataclasses, because a misspelt key in a dict is accepted and ignored.
    local = LocalAgentOptions(
        cwd=str(Path.cwd()),
        dirs=FOLDERS.get("inputs"),
        setting_sources=[],
        # Off by default, and then every command runs unasked and unconfined.
        sandbox_options=SandboxOptions(enabled=True) if "shell" in TOOLS else None,
        custom_tools={"submit_report": report} if SCHEMA else None,
    )
    # Custom tools belong to the group `mcp`, and vanish without it.
    tools = [*TOOLS, "mcp"] if SCHEMA else TOOLS
    return adjust(AgentOptions(model=MODEL or os.environ.get("CURSOR_MODEL_ID"), api_key=KEY, tools=tools, local=local))
