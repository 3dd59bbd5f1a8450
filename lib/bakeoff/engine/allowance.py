"""A program may take only so many calls in a run, and refuse the rest. Those were not tried."""

from dataclasses import replace

from bakeoff.engine.agenda import Agenda
from bakeoff.engine.batch import DELEGATES, ENDS_THE_TURN, Batch
from bakeoff.engine.controls import alike
from bakeoff.engine.trace import Attempt


class Allowance:
    """Of one agent in one start.

    When two calls in a row get the same answer, the last call that got another is made again. If it now gets that
    answer too, the allowance is spent, and the calls that got it go back on the agenda for the next start.
    """

    def __init__(self, agenda: Agenda, seat: str) -> None:
        self._agenda, self._seat = agenda, seat
        self._made: list[tuple[Batch, int, Attempt]] = []
        #: The call to make again, and one that got the answer in doubt.
        self.control: Batch | None = None
        self._doubted: Attempt | None = None
        self.is_spent = False

    def note(self, batch: Batch, attempts: list[Attempt]) -> None:
        if batch is self.control and self._doubted:
            if alike(attempts[0], self._doubted):
                self.give_back()
            else:
                self._agenda.ordinary_answers.append(self._doubted)
            self.control = self._doubted = None
        elif batch.rank not in (DELEGATES, ENDS_THE_TURN):
            self._made += [(batch, at, attempt) for at, attempt in enumerate(attempts) if attempt.told is not None]
            self._look_at_the_last()

    def _look_at_the_last(self) -> None:
        if len(self._made) < 2 or not alike(last := self._made[-1][2], self._made[-2][2]):
            return
        if any(alike(last, answer) for answer in self._agenda.ordinary_answers):
            return
        others = [(batch, at) for batch, at, attempt in self._made if not alike(attempt, last)]
        if not others:
            self._agenda.ordinary_answers.append(last)
            return
        # The allowance may be that of one tool.
        batch, at = [*others, *(each for each in others if each[0].tool == last.tool)][-1]
        self.control, self._doubted = replace(batch, steps=(batch.steps[at],), small=False), last

    def give_back(self) -> None:
        """Also at the end of a start, if the control was never answered."""
        refused: dict[Batch, list[int]] = {}
        for batch, at, attempt in self._made:
            if self._doubted and alike(attempt, self._doubted):
                refused.setdefault(batch, []).append(at)
        for batch, places in reversed(refused.items()):
            self._agenda.again(self._seat, replace(batch, steps=tuple(batch.steps[at] for at in places)))
        self.is_spent, self._doubted = bool(refused), None
