"""The Cursor SDK: the options that we would use in production."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bakeoff.core.native import Options, native
from bakeoff.core.sdk import DUMMY_KEY, Connection, Sdk, Task, pick
from bakeoff.isolation.sandbox import SHELL, STARTUP

#: There is no output schema, so the report is the input of a custom tool with this name.
REPORT_TOOL = "submit_report"
#: A local agent has no default model. A real name here would put a price on the stand-in's tiny requests.
OFFLINE_MODEL = "stand-in"

# `await` is how the agent waits for a command that has gone to the background.
_READ_AND_RUN = ["shell", "await", "read", "grep", "glob", "ls"]
# Leaving out `task` matters as much as `edit`: a subagent would get its own tools back.
_TOOLS = {"triage": _READ_AND_RUN, "fix": [*_READ_AND_RUN, "edit", "delete"], "audit": []}
_STAND_IN_BRIDGE = Path(__file__).with_name("stand_in_bridge.py")


def acknowledge_report(_arguments: Mapping[str, Any], _context: object) -> str:
    return "The report was received. End your turn."


def report_tool(schema: dict[str, Any]) -> dict[str, Any]:
    """An entry for `custom_tools`. The driver keeps what the tool is called with."""
    description = "Submit your final report. Call this once, as your last action."
    return {REPORT_TOOL: native.CustomTool(execute=acknowledge_report, description=description, input_schema=schema)}


class Cursor(Sdk):
    name = "cursor"
    title = "Cursor SDK"
    distribution = "cursor-sdk"
    driver = "bakeoff.sdks.cursor.driver"
    colour = "#009E73"
    offline_evidence = "simulated"
    credentials = ("CURSOR_API_KEY",)
    endpoint_variables = ("CURSOR_BACKEND_URL", "CURSOR_MODEL_ID")
    price_provider = "cursor"

    def options(self, task: Task) -> Options:
        # The dataclasses, because a misspelt key in a dict is accepted and ignored.
        local: dict[str, Any] = {"cwd": str(task.repo), "setting_sources": []}
        tools = list(_TOOLS[task.role])
        if task.role != "audit":
            local["dirs"] = [str(task.inputs)]
            # Off by default, and then every command runs unasked and unconfined.
            local["sandbox_options"] = native.SandboxOptions(enabled=True)
        if task.schema:
            local["custom_tools"] = report_tool(task.schema)
            # Custom tools belong to this group, and vanish without it.
            tools.append("mcp")
        model = {"model": task.model} if task.model else {}
        return (native.AgentOptions(**model, tools=tools, local=native.LocalAgentOptions(**local)),)

    def resume(self, options: Options, session_id: str) -> Options:
        # An agent keeps neither its model nor its restrictions, so all the options are passed again.
        return (*options, native.resume(agent_id=session_id))

    def offline(self, url: str, home: Path) -> Connection:
        shell = ["--shell", str(home.with_name(SHELL)), "--startup", str(home.parent / STARTUP)]
        bridge = native.launch_bridge(
            command=["<python>", "-I", "-S", str(_STAND_IN_BRIDGE), "--model-url", url, *shell]
        )
        # Nothing uses TLS offline, and the client would load every root certificate once for each proxy variable.
        variables = {"CURSOR_API_KEY": DUMMY_KEY, "SSL_CERT_DIR": str(home)}
        return Connection(variables, (bridge, native.AgentOptions(model=OFFLINE_MODEL)))

    def live(self, caller: Mapping[str, str], home: Path) -> Connection:
        model = caller.get("CURSOR_MODEL_ID")
        options = (native.AgentOptions(model=model),) if model else ()
        return Connection(pick(caller, *self.credentials, "CURSOR_BACKEND_URL"), options)

    def missing_for_live(self, caller: Mapping[str, str], model: str | None = None) -> str | None:
        no_model = None if model or caller.get("CURSOR_MODEL_ID") else "CURSOR_MODEL_ID"
        return " and ".join(filter(None, (super().missing_for_live(caller), no_model))) or None


SDK = Cursor()
