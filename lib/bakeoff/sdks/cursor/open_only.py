"""A driver that creates or resumes an agent and sends it nothing, which is all a local agent can do without a key."""

import cursor_sdk as cursor

from bakeoff.core.events import Event, Result
from bakeoff.sdks.cursor import driver
from bakeoff.sdks.cursor.reader import raised


class Driver(driver.Driver):
    def turn(self, prompt: str, role: str) -> None:
        opened = Event(kind="result", result=Result(status="opened"))
        self._emit(raised(self._agent) if isinstance(self._agent, cursor.CursorAgentError) else opened)
