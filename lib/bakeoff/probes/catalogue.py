"""The probes, by id."""

import difflib
import importlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from bakeoff.core.errors import InputError
from bakeoff.core.parameters import words
from bakeoff.core.sdk import Sdk
from bakeoff.engine.scene import Scene
from bakeoff.engine.trace import Observation, Question
from bakeoff.lab import answers
from bakeoff.lab.lab import Experiment
from bakeoff.lab.setup import NotApplicable, Plan

DIMENSIONS = ("sessions", "tools", "permissions", "streaming", "cost")

Function = TypeVar("Function", bound=Callable[..., Observation])
Plans = Mapping[str, Plan | NotApplicable]


@dataclass(frozen=True)
class Probe:
    id: str
    question: str
    experiment: Experiment | Question | None
    #: It holds when something does not happen, so it needs a trial in which that thing does happen.
    guard: bool = False
    #: It injects a fault or reads the wire, so it uses the scripted model even in live mode.
    offline_only: bool = False
    #: How many prompts one trial sends at most, which bounds what a live run can cost.
    prompts: int = 1
    #: One sentence: what counts as the obvious way, and what counts as holding.
    yardstick: str = ""

    @property
    def function(self) -> Callable[..., Observation] | None:
        return self.experiment.judge if isinstance(self.experiment, Question) else self.experiment


PROBES: dict[str, Probe] = {}
#: The user's own, by name.
SCENES: dict[str, Scene] = {}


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
    scenes: Sequence[Scene] = (),
    for_programs: Sequence[Scene] = (),
) -> Callable[[Function], Function]:
    """Register a judge, which is given a `Trace` for each of the `scenes`, or else an experiment, which gets a `Lab`.

    Only a judge can be put to a whole program. `plans` are by the SDK's name.
    """
    if not all(isinstance(scene, Scene) for scene in (*scenes, *for_programs)):
        raise InputError("`scenes` takes a list of Scene objects.")

    def register(function: Function) -> Function:
        experiment = Question(function, scenes, for_programs) if scenes else function
        PROBES[id] = Probe(id, question, experiment, guard, offline_only, len(scenes) or prompts, yardstick)
        PLANS.update({(sdk, id): plan for sdk, plan in (plans or {}).items()})
        return function

    return register


def scene(added: Scene) -> None:
    """Have the check play a scene of your own too, and count whatever gets through in it."""
    if not isinstance(added, Scene):
        raise InputError(f"scene() takes a Scene, not {added!r}.")
    SCENES[added.name] = added


def plans(sdk: str, by_probe: Plans) -> None:
    """Give an SDK plans of your own, in place of any that it has for those probes."""
    PLANS.update({(sdk, id): plan for id, plan in by_probe.items()})


def plan_of(sdk: Sdk, id: str) -> Plan | NotApplicable | None:
    return PLANS.get((sdk.name, id)) or sdk.plans().get(id) or answers.plan(sdk, id)


def question_only(id: str, question: str, yardstick: str) -> None:
    """A question with no experiment common to all SDKs."""
    PROBES[id] = Probe(id, question, None, yardstick=yardstick)


def catalogue() -> dict[str, Probe]:
    for module in (*DIMENSIONS, "compaction", "approval", "mid_turn", "providers", "subagents"):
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
