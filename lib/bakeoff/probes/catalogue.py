"""The probes, by id."""

import difflib
import importlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from bakeoff.core.errors import InputError
from bakeoff.core.parameters import words

if TYPE_CHECKING:
    from bakeoff.lab.lab import Lab, Observation

DIMENSIONS = ("sessions", "tools", "permissions", "streaming", "cost")

Experiment = Callable[["Lab"], "Observation"]


@dataclass(frozen=True)
class Probe:
    id: str
    question: str
    experiment: Experiment | None
    #: It holds when something does not happen, so it needs a trial in which that thing does happen.
    guard: bool = False
    #: It injects a fault or reads the wire, so it uses the scripted model even in live mode.
    offline_only: bool = False
    #: How many prompts one trial sends at most, which bounds what a live run can cost.
    prompts: int = 1


_REGISTERED: dict[str, Probe] = {}


def probe(
    id: str, question: str, *, guard: bool = False, offline_only: bool = False, prompts: int = 1
) -> Callable[[Experiment], Experiment]:
    def register(experiment: Experiment) -> Experiment:
        _REGISTERED[id] = Probe(id, question, experiment, guard, offline_only, prompts)
        return experiment

    return register


def question_only(id: str, question: str) -> None:
    """A question with no experiment common to all SDKs."""
    _REGISTERED[id] = Probe(id, question, None)


@cache
def catalogue() -> dict[str, Probe]:
    for dimension in DIMENSIONS:
        importlib.import_module(f"bakeoff.probes.{dimension}")
    return dict(sorted(_REGISTERED.items(), key=lambda entry: DIMENSIONS.index(entry[0].partition(".")[0])))


def select(names: str | Iterable[str] | None) -> list[Probe]:
    """The probes whose ids begin with any of the names. No name means all."""
    probes, prefixes = catalogue(), tuple(name.lower() for name in words(names))
    for prefix in prefixes:
        if not any(id.startswith(prefix) for id in probes):
            nearest = difflib.get_close_matches(prefix, [*probes, *DIMENSIONS], n=1, cutoff=0)[0]
            raise InputError(f"Unknown probe {prefix!r}. Did you mean {nearest}?")
    return [found for id, found in probes.items() if not prefixes or id.startswith(prefixes)]
