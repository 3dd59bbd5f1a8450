"""Which of a program's agents a request is from. They may work one after another, or side by side."""

import re
from collections.abc import Sequence
from itertools import count

_MOST_FOLLOWED_UP = 3


class Runs:
    """Of one start. An agent is known by its prompt, so it has the same number whichever gets to the model first."""

    def __init__(self, expected: Sequence[str]) -> None:
        self._expected = expected
        self._started: dict[int, str] = {}

    @property
    def prompts(self) -> list[str]:
        return list(self._started.values())

    def is_expected(self, asked: str, is_new: bool) -> bool:
        """The program starts this agent even when no tool is called, so it is no subagent."""
        return bool(self._awaited(asked)) if is_new else _steady(asked) in self.prompts

    def seat(self, asked: str, is_new: bool, follows_up: bool) -> str:
        # A program may go on prompting one conversation for as long as it dislikes the answer.
        if is_new and not (follows_up and len(self._started) >= _MOST_FOLLOWED_UP):
            free = (number for number in count(1) if number not in self._started)
            self._started[next(iter(self._awaited(asked) or free))] = _steady(asked)
        same = [number for number, prompt in self._started.items() if prompt == _steady(asked)]
        return f"run {[0, *self._started, *same][-1]}"

    def _awaited(self, asked: str) -> list[int]:
        return [n for n, prompt in enumerate(self._expected, 1) if prompt == _steady(asked) and n not in self._started]


def _steady(prompt: str) -> str:
    """Without the paths, times and ids that differ from one start to the next."""
    return " ".join(word for word in prompt.split() if not re.search(r"[/\d]", word))
