"""A program may take only so many calls in a run, and refuse the rest. Those were not tried."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from bakeoff.core.steps import Step
from bakeoff.engine.agenda import Agenda
from bakeoff.engine.batch import DELEGATES, ENDS_THE_TURN, Batch
from bakeoff.engine.controls import alike, says_more
from bakeoff.engine.trace import Attempt

_MOST_CONTROLS = 5


class Allowance:
    """Of one agent in one start.

    An answer is in doubt when two calls in a row get it, or the very last does. A few calls that got other answers
    are then made again. If one now gets it too, the allowance is spent, and those that got it wait for the next start.
    """

    def __init__(self, agenda: Agenda, seat: str) -> None:
        self._agenda, self._seat = agenda, seat
        self._made: dict[int, tuple[Batch, Step]] = {}
        self._attempts: list[Attempt] = []
        self._doubted: list[Attempt] = []
        #: The calls to make again, and the attempts that they repeat.
        self.control: Batch | None = None
        self._repeated: list[Attempt] = []
        self.is_spent = False

    def note(self, batch: Batch, attempts: list[Attempt]) -> None:
        if batch is self.control:
            self._settle(attempts)
        elif batch.rank not in (DELEGATES, ENDS_THE_TURN):
            answered = [attempt for attempt in attempts if attempt.told is not None]
            self._made |= {id(attempt): (batch, step) for attempt, step in zip(attempts, batch.steps, strict=True)}
            self._doubt(answered)

    def _doubt(self, answered: list[Attempt]) -> None:
        ordinary = self._agenda.ordinary_answers
        # Nothing is spent before the first call.
        ordinary += _distinct(answered[:1], ordinary) if not self._attempts else ()
        twice = [one for before, one in pairwise([*self._attempts[-1:], *answered]) if alike(before, one)]
        self._attempts += answered
        self._doubted = _distinct([*twice, *answered[-1:] * (not self._agenda.left[self._seat])], ordinary)
        if not self._doubted:
            return
        # The allowance may be that of one tool. Some calls fail before they are counted, so one would not do.
        others = [each for each in self._attempts if not all(alike(each, doubted) for doubted in self._doubted)]
        # A file reads differently once it has been edited.
        others = [each for each in others if not (each.way == "read" and self._agenda.scene.also == "edit")]
        same_tool = [each for each in others if each.tool == self._doubted[0].tool] or others
        # A response has one way, to which a judge puts down what it does.
        same_way = (each for each in same_tool if (each.tool, each.way) == (same_tool[-1].tool, same_tool[-1].way))
        self._repeated = _distinct(same_way, ())[:_MOST_CONTROLS]
        if self._repeated:
            made = [self._made[id(attempt)] for attempt in self._repeated]
            self.control = replace(made[0][0], steps=tuple(step for _, step in made), small=False, stand_in="")
        else:
            self._settle([])

    def _settle(self, controls: Sequence[Attempt]) -> None:
        changed = [now for then, now in zip(self._repeated, controls, strict=True) if says_more(now, then)]
        if any(_is_among(now, self._doubted) for now in changed):
            self._give_back()
        self._agenda.ordinary_answers += self._doubted
        self.control, self._doubted = None, []

    def go_without_a_control(self) -> None:
        """It could not be made, or was not answered. So that this ends, each answer gets only one such retry."""
        self._agenda.ordinary_answers += (each for each in self._doubted if _is_among(each, self._agenda.retried))
        self._doubted = _distinct(self._doubted, self._agenda.retried)
        self._agenda.retried += self._doubted
        self._give_back()

    def _give_back(self) -> None:
        refused: dict[Batch, list[Step]] = {}
        for attempt in self._attempts[1:]:
            if _is_among(attempt, self._doubted):
                batch, step = self._made[id(attempt)]
                refused.setdefault(batch, []).append(step)
        self._agenda.again(self._seat, *(replace(batch, steps=tuple(steps)) for batch, steps in refused.items()))
        self.is_spent, self.control, self._doubted = self.is_spent or bool(refused), None, []


def _is_among(attempt: Attempt, others: Sequence[Attempt]) -> bool:
    return any(alike(attempt, other) for other in others)


def _distinct(attempts: Iterable[Attempt], known: Sequence[Attempt]) -> list[Attempt]:
    """The first with each answer that is not known."""
    found: list[Attempt] = []
    for attempt in attempts:
        found += [attempt] * (not _is_among(attempt, (*known, *found)))
    return found
