"""A program's transcript, from what it sends to its model and gets back."""

import time
from collections.abc import Callable

from bakeoff.core.events import Event
from bakeoff.scripted.dialect import Dialect
from bakeoff.scripted.reading import calls_in
from bakeoff.scripted.wire import Body, ToolOutput


def is_aside(dialect: Dialect, body: Body) -> bool:
    """Whether a harness asks for itself, as for a session's title."""
    return bool(dialect.harness) and not body.tools


class Transcript:
    def __init__(self, emit: Callable[[Event], object]) -> None:
        self.emit, self._told, self._began = emit, set[object](), time.monotonic()

    def request(self, dialect: Dialect, body: Body) -> None:
        """The prompt, calls and results that are new in it. They are paired by id, or else by their order."""
        outputs = [entry for entry in body.history if isinstance(entry, ToolOutput)]
        by_id, prompt = {output.call_id: output for output in outputs}, dialect.turn(body)[0]
        if not is_aside(dialect, body) and self._is_new(prompt):
            self.note(Event(kind="prompt", text=prompt))
        for number, call in enumerate(calls_in(body.fields)):
            output = by_id.get(call.call_id or "?") or next(iter(outputs[number:]), None)
            call.call_id = call.call_id or f"call-{number}"
            if output and self._is_new((call.call_id, call.text)):
                told = dialect.result(output)
                code = None if told.code_is_assumed else told.exit_code
                self.note(call)
                self.note(Event(kind="tool-result", call_id=call.call_id, text=told.text, exit_code=code))

    def note(self, event: Event) -> None:
        event.time = round(time.monotonic() - self._began, 4)
        self.emit(event)

    def _is_new(self, key: object) -> bool:
        new = key not in self._told
        self._told.add(key)
        return new
