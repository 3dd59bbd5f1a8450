"""The probes, by id."""

import difflib
import importlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from bakeoff.core.errors import InputError
from bakeoff.core.parameters import words
from bakeoff.core.sdk import Sdk
from bakeoff.lab import answers
from bakeoff.lab.lab import Experiment
from bakeoff.lab.setup import NotApplicable, Plan

DIMENSIONS = ("sessions", "tools", "permissions", "streaming", "cost")

Plans = Mapping[str, Plan | NotApplicable]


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
    #: One sentence: what counts as the obvious way, and what counts as holding.
    yardstick: str = ""


PROBES: dict[str, Probe] = {}


#: The user's own plans, by SDK and probe. They come before the SDK's.
PLANS: dict[tuple[str, str], Plan | NotApplicable] = {}


def probe(
    id: str,
    question: str,
    yardstick: str = "",
    *,
    guard: bool = False,
    offline_only: bool = False,
    prompts: int = 1,
    plans: Plans | None = None,
) -> Callable[[Experiment], Experiment]:
    """Register an experiment. `plans` are by the SDK's name."""

    def register(experiment: Experiment) -> Experiment:
        PROBES[id] = Probe(id, question, experiment, guard, offline_only, prompts, yardstick)
        PLANS.update({(sdk, id): plan for sdk, plan in (plans or {}).items()})
        return experiment

    return register


def plans(sdk: str, by_probe: Plans) -> None:
    """Give an SDK plans of your own, in place of any that it has for those probes."""
    PLANS.update({(sdk, id): plan for id, plan in by_probe.items()})


def plan_of(sdk: Sdk, id: str) -> Plan | NotApplicable | None:
    return PLANS.get((sdk.name, id)) or sdk.plans().get(id) or answers.plan(sdk, id)


def question_only(id: str, question: str, yardstick: str) -> None:
    """A question with no experiment common to all SDKs."""
    PROBES[id] = Probe(id, question, None, yardstick=yardstick)


def catalogue() -> dict[str, Probe]:
    for module in (*DIMENSIONS, "compaction", "approval"):
        importlib.import_module(f"bakeoff.probes.{module}")
    order = list(dict.fromkeys([*DIMENSIONS, *(id.partition(".")[0] for id in PROBES)]))
    return dict(sorted(PROBES.items(), key=lambda entry: order.index(entry[0].partition(".")[0])))


def select(names: str | Iterable[str] | None) -> list[Probe]:
    """The probes whose ids begin with any of the names. No name means all."""
    probes, prefixes = catalogue(), tuple(name.lower() for name in words(names))
    for prefix in prefixes:
        if not any(id.startswith(prefix) for id in probes):
            nearest = difflib.get_close_matches(prefix, [*probes, *DIMENSIONS], n=1, cutoff=0)[0]
            raise InputError(f"Unknown probe {prefix!r}. Did you mean {nearest}?")
    return [found for id, found in probes.items() if not prefixes or id.startswith(prefixes)]
