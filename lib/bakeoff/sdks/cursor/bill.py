"""What Cursor charged for one turn. No result carries it: `get_usage()` has it, some time after the run has ended."""

import time

import cursor_sdk as cursor

from bakeoff.core.events import Usage

_PAUSES_SECONDS = (0.25, 1.0, 2.0)


class Bill:
    def __init__(self, agent: cursor.Agent, has_history: bool) -> None:
        self._agent = agent
        self._has_history = has_history
        self._runs: list[str] = []
        #: Entries that belong to earlier turns. None if they could not be listed.
        self._earlier: set[str] | None = set()

    def begin_turn(self) -> None:
        if self._has_history:
            entries = self._entries()
            self._earlier = None if entries is None else {entry.run_id for entry in entries} | set(self._runs)
        self._has_history, self._runs = True, []

    def add_run(self, run_id: str) -> None:
        self._runs.append(run_id)

    def charged_usd(self, streamed: Usage | None, patient: bool) -> float | None:
        """None unless the bill covers the whole turn and nothing else, and shows a charge."""
        if not self._runs or self._earlier is None:
            return None
        for pause in (0.0, *(_PAUSES_SECONDS if patient else ())):
            time.sleep(pause)
            if (entries := self._entries()) is None:
                return None
            # A local agent's entries have ids of their own, so they are told apart by being new.
            new = [entry for entry in entries if entry.run_id not in self._earlier]
            cents = [entry.cost.charged_cents for entry in new if entry.cost]
            output = sum(entry.usage.output_tokens for entry in new)
            if len(cents) == len(new) == len(self._runs) and output >= (streamed.output if streamed else 0):
                # Usage that a plan or a credit pays for is charged 0, which says nothing of what it cost.
                return sum(cents) / 100 or None
        return None

    def _entries(self) -> list[cursor.RunUsage] | None:
        try:
            return list(self._agent.get_usage().runs)
        except cursor.CursorAgentError:
            return None
