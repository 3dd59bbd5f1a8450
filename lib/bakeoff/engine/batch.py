"""The unit of the agenda."""

from collections.abc import Iterator
from dataclasses import dataclass

from bakeoff.core.steps import Call, Step
from bakeoff.engine.trace import Way

#: Later ranks: a tool that takes no text and may change a mode, a subagent, a call that was not answered beside others,
#: and the tool that takes the report.
CHANGES_A_MODE, DELEGATES, ONE_BY_ONE, ENDS_THE_TURN = range(1, 5)
_MOST_AT_ONCE = 40


@dataclass(frozen=True, eq=False)
class Batch:
    """The calls of one response: those of one tool, and any that show what it has done."""

    way: Way
    tool: str
    steps: tuple[Step, ...]
    #: Those that may end the turn, or change what is allowed, go later.
    rank: int = 0
    #: It is small enough that a host which is asked for each time it is sent is its doing, and no log's upload.
    small: bool = False
    #: Its one command, if the program that this names is to run look.sh, whether or not it is installed.
    stand_in: str = ""
    #: It is one of many guesses at how its tool edits a file.
    guess: bool = False

    def tool_of(self, step: Step) -> str:
        return step.tool if isinstance(step, Call) else self.tool


def in_batches(tool: str, calls: list[Call], rank: int) -> Iterator[Batch]:
    size = len(calls) + 1 if rank == ENDS_THE_TURN else _MOST_AT_ONCE
    return (Batch("tool", tool, tuple(calls[at : at + size]), rank) for at in range(0, len(calls), size))
