"""The Cursor SDK."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path

from bakeoff.core.recipe import Recipe
from bakeoff.core.sdk import DUMMY_KEY, Connection, Sdk, Task, pick
from bakeoff.isolation import sandbox

#: There is no output schema, so the report is the input of a custom tool with this name.
REPORT_TOOL = "submit_report"
#: A local agent has no default model. A real name here would put a price on the stand-in's tiny requests.
OFFLINE_MODEL = "stand-in"

#: Holds the command that starts the stand-in bridge, in an offline run.
BRIDGE_COMMAND = "BAKEOFF_CURSOR_BRIDGE"

# `await` is how the agent waits for a command that has gone to the background.
_READ_AND_RUN = ["shell", "await", "read", "grep", "glob", "ls"]
# Leaving out `task` matters as much as `edit`: a subagent would get its own tools back.
_TOOLS = {"triage": _READ_AND_RUN, "fix": [*_READ_AND_RUN, "edit", "delete"], "audit": []}
_STAND_IN_BRIDGE = Path(__file__).with_name("stand_in_bridge.py")


class Cursor(Sdk):
    name = "cursor"
    title = "Cursor SDK"
    distribution = "cursor-sdk"
    driver = "bakeoff.sdks.cursor.driver"
    folder = __name__
    starter_parts = ("isolation/bubblewrap.py",)
    colour = "#009E73"
    offline_evidence = "simulated"
    credentials = ("CURSOR_API_KEY",)
    endpoint_variables = ("CURSOR_BACKEND_URL", "CURSOR_MODEL_ID")
    price_provider = "cursor"

    def triage(self, task: Task, session_id: str | None = None) -> Recipe:
        swaps = [] if task.confinement and task.confinement.bwrap else ["confine = unconfined"]
        return self.from_starter(task, session_id, *swaps, TOOLS=_TOOLS[task.role])

    def offline(self, url: str, home: Path) -> Connection:
        shell = ["--shell", str(home.with_name(sandbox.SHELL)), "--startup", str(home.parent / sandbox.STARTUP)]
        bridge = json.dumps([sys.executable, "-I", "-S", str(_STAND_IN_BRIDGE), "--model-url", url, *shell])
        # Nothing uses TLS offline, and the client would load every root certificate once for each proxy variable.
        variables = {"CURSOR_API_KEY": DUMMY_KEY, "CURSOR_MODEL_ID": OFFLINE_MODEL, "SSL_CERT_DIR": str(home)}
        return Connection(variables | {BRIDGE_COMMAND: bridge})

    def redirected(self, url: str, home: Path) -> Mapping[str, str]:
        return {"CURSOR_API_KEY": DUMMY_KEY, "CURSOR_MODEL_ID": OFFLINE_MODEL, "CURSOR_BACKEND_URL": url}

    def live(self, caller: Mapping[str, str], home: Path) -> Connection:
        return Connection(pick(caller, *self.credentials, *self.endpoint_variables))

    def missing_for_live(self, caller: Mapping[str, str], model: str | None = None) -> str | None:
        no_model = None if model or caller.get("CURSOR_MODEL_ID") else "CURSOR_MODEL_ID"
        return " and ".join(filter(None, (super().missing_for_live(caller), no_model))) or None


SDK = Cursor()
