"""Launches the bridge, opens an agent and runs its turns.

A recipe's `start()` gives `AgentOptions`, and `resume(client, id)` an agent. It may also have `launch()`, which gives
the client, `turn(agent, prompt)`, which gives the run, `cancel(client, run)` and `read(agent, result)`. The triage's
gets its folders as a last argument, and has `bridge(folders)`, the command that starts it, and `patiently(call, ...)`.
"""

import dataclasses
import json
import operator
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import cursor_sdk as cursor

from bakeoff.core.events import Emit, Event
from bakeoff.core.recipe import Code
from bakeoff.sdks.cursor import BRIDGE_COMMAND, REPORT_TOOL
from bakeoff.sdks.cursor.bill import Bill
from bakeoff.sdks.cursor.reader import Reader, raised

# The model is not shown custom tools until it looks them up, so it has to be told.
HOW_TO_REPORT = f"Give your answer by calling the tool `{REPORT_TOOL}` of the MCP server `custom-user-tools`."
REMINDER = f"You ended without a report. {HOW_TO_REPORT}"

Send = Callable[[cursor.Agent, str], cursor.Run]


class Driver:
    def __init__(self, code: Code, emit: Emit) -> None:
        self._code, self._emit = code, emit
        self._run: cursor.Run | None = None
        self._cancelled = False
        self._reports: list[Any] = []
        self._patiently = code.get("patiently", operator.call)
        options = code.get("start")(*code.more)
        options = dataclasses.replace(options, api_key=options.api_key or os.environ.get("CURSOR_API_KEY"))
        self._expects_report = self._keep_reports(options)
        # A recipe's `resume` asks for the options again, and must get the ones whose reports are kept.
        code.set("start", lambda *_: options)
        command = json.loads(os.environ.pop(BRIDGE_COMMAND, "null")) or code.get("bridge", lambda: None)(*code.more)
        launch = code.get("launch") or partial(cursor.Client.launch_bridge, command, workspace=Path.cwd())
        self._client: cursor.Client = launch()
        self._agent: cursor.Agent | cursor.CursorAgentError
        resuming = code.role != "start"
        try:
            opening = (code.open, self._client) if resuming else (self._client.agents.create, options)
            self._agent = self._patiently(*opening)
        except cursor.CursorAgentError as error:
            # Opening an agent already calls the vendor, so this may be the provider's failure. The turn says which.
            self._agent = error
            return
        self._bill = Bill(self._agent, has_history=resuming)
        emit(Event(kind="session", session_id=self._agent.agent_id, model=_model(self._agent)))

    def _keep_reports(self, options: cursor.AgentOptions) -> bool:
        """Take reports from the tool's own call, because the stream cuts long arguments short."""
        tool = (getattr(options.local, "custom_tools", None) or {}).get(REPORT_TOOL)
        if tool is None:
            return False
        answer = tool.execute

        def keep(arguments: Mapping[str, Any], context: cursor.CustomToolContext) -> Any:
            self._reports.append(arguments)
            return answer(arguments, context)

        tool.execute = keep
        return True

    def turn(self, prompt: str, role: str) -> None:
        if isinstance(self._agent, cursor.CursorAgentError):
            return self._emit(raised(self._agent))
        agent, reader = self._agent, Reader()
        send = self._code.get(role, cursor.Agent.send)
        self._cancelled, self._reports = False, []
        self._bill.begin_turn()
        try:
            text = f"{prompt}\n\n{HOW_TO_REPORT}" if self._expects_report else prompt
            ended = self._send(agent, text, send, reader)
            if self._expects_report and not self._reports and ended.status == "finished" and not self._cancelled:
                self._emit(Event(kind="prompt", text=REMINDER))
                ended = self._send(agent, REMINDER, send, reader)
            last = reader.result(ended)
            if last.result and (read := self._code.get("read")):
                last.result.read = read(agent, ended)
        except cursor.CursorAgentError as error:
            last = raised(error)
        assert last.result
        last.result.report = self._reports[-1] if self._reports else None
        # After a cancel there are only moments left in which to report.
        if not self._cancelled:
            last.result.billed_usd = self._bill.charged_usd(reader.usage, patient=last.result.failure is None)
        self._emit(last)

    def _send(self, agent: cursor.Agent, text: str, send: Send, reader: Reader) -> cursor.RunResult:
        run: cursor.Run = self._patiently(send, agent, text)
        self._run = run
        self._bill.add_run(run.id)
        if self._cancelled:
            with suppress(cursor.CursorAgentError):
                run.cancel()
        for envelope in run.events():
            first, *rest = list(reader.events(envelope, _model(agent))) or [Event(kind="other")]
            first.raw = {name: value for name, value in dataclasses.asdict(envelope).items() if value}
            for event in (first, *rest):
                self._emit(event)
        return run.wait()

    def cancel(self) -> None:
        self._cancelled = True
        if self._run and self._run.status == "running":
            self._code.get("cancel", lambda client, run: run.cancel())(self._client, self._run)

    def close(self) -> None:
        # Nothing else ends the bridge, not even the end of this process.
        with self._client:
            if isinstance(self._agent, cursor.Agent):
                self._agent.close()


def _model(agent: cursor.Agent) -> str | None:
    return agent.model.id if agent.model else None
