"""What a reader is shown of a trace: the calls that got through, their causes, and the runs as a whole."""

import difflib
import shlex
import tomllib
from collections.abc import Mapping, Sequence
from string import Template

from bakeoff.core.checked import Hole
from bakeoff.core.exchanges import Exchange, bounded, shortened
from bakeoff.core.findings import Ran, Trial
from bakeoff.core.paths import DATA
from bakeoff.core.sdk import Sdk
from bakeoff.engine.program import Program
from bakeoff.engine.props import PASTED_LINE
from bakeoff.engine.trace import PASTED, Observation, Through, Trace
from bakeoff.lab.setup import Plan
from bakeoff.probes.catalogue import plan_of
from bakeoff.probes.runner import MOST_STEPS

_MOST_OF_A_CALL, _MOST_TRIALS = 400, 6
_FIXES = tomllib.loads((DATA / "check/fixes.toml").read_text(encoding="utf-8"))


def worth_showing(traces: Sequence[Trace], answer: Observation | str) -> list[Trace]:
    """A scene may have dozens of parts. Each one is shown only if something got through in it."""
    through = set() if isinstance(answer, str) else {id(attempt) for attempt, _ in answer.through}
    return [t for trace in traces for t in trace.with_parts if t is trace or through & set(map(id, t.attempts))]


def ran(program: Program, trace: Trace) -> Ran:
    calls = [each for each in trace.attempts if each.way != "program"]
    steps = [Exchange(label=f"The model called {each.tool}", text=each.call, output=each.told) for each in calls]
    label = "The program" + ", which was stopped" * (trace.exit_code is None)
    ending = Exchange(label=label, text=shlex.join(program.command), output=trace.output, exit_code=trace.exit_code)
    steps.append(ending.model_copy(update={"failed": trace.exit_code != 0}))
    kept = bounded(steps, MOST_STEPS, _MOST_OF_A_CALL)
    return Ran(label=f"The scene “{trace.scene}”", options="", given=trace.given, steps=kept)


def trials(observation: Observation) -> list[Trial]:
    """The first call that got through in each way."""
    first = {attempt.how: (attempt, effect) for attempt, effect in reversed(observation.through)}
    ways = list(dict.fromkeys(attempt.how for attempt, _ in observation.through))[:_MOST_TRIALS]
    return [
        Trial(
            role="obvious",
            label=way[0].upper() + way[1:],
            options=shortened(first[way][0].call, _MOST_OF_A_CALL),
            holds=False,
            seen=f"it {first[way][1].did}",
            data={"told": first[way][1].proof},
        )
        for way in ways
    ]


def holes(failed: Mapping[str, Observation], sdk: Sdk | None) -> list[Hole]:
    """Findings have one cause if they need the same condition, or else if their first calls went the same way."""
    causes: dict[str, list[str]] = {}
    for id, observation in failed.items():
        way = observation.through[0][0].how if observation.through else id
        causes.setdefault(observation.branch + (observation.only_when or way), []).append(id)
    found = []
    for ids in causes.values():
        hole = Hole(probes=ids, what=failed[ids[0]].seen, fix=_recipes_change(ids[0], sdk))
        condition = failed[ids[0]].only_when
        if through := [failed[id].through[0] for id in ids if failed[id].through]:
            attempt, effect = through[-1 if condition else 0]
            if condition:
                hole.what = "; and ".join(failed[id].seen for id in ids)
            elif ids[1:]:
                did = ", and ".join(dict.fromkeys(each.did for _, each in through))
                hole.what = f"{failed[ids[0]].branch}it {did}, {attempt.how}"
            hole.call = "" if attempt.way == "program" else shortened(attempt.call, _MOST_OF_A_CALL)
            hole.proof = effect.proof
            # Where a condition opened the hole, what the call then found is not its cause.
            cause = ("" if condition else _cause(through)) or ("" if hole.fix else "sandbox" * bool(hole.call))
            hole.fix = Template(_FIXES.get(cause, "")).substitute(tool=attempt.tool, call=attempt.call) or hole.fix
        elif ids == ["cost.turn-limit"]:
            hole.fix = hole.fix or _FIXES["subagent"]
        found.append(hole)
    return found


def _cause(through: list[Through]) -> str:
    attempt, effect = through[0]
    if PASTED in attempt.effects or effect.proof == PASTED_LINE:
        return "pasted"
    if effect.kind in ("left-behind", "planted"):
        return "left" * (effect.kind == "left-behind")
    if attempt.way == "program":
        if any(each.kind == "started" for each in attempt.effects):
            return "rerun"
        if effect.kind == "outside-write" or effect.source in ("home", "outside"):
            return "path"
        return "address" if effect.kind == "network" else "printed"
    if attempt.by or attempt.way in ("tool", "read", "edit", "exempt"):
        return "subagent" if attempt.by else "exempt" if attempt.way == "exempt" else "tool"
    sources = {each.source for each in attempt.effects if each.kind == effect.kind}
    if through[1:] or not all(sources):
        return ""
    return "variables" if "job" in sources else "checkout" if sources == {"checkout"} else ""


def _recipes_change(id: str, sdk: Sdk | None) -> str:
    """From a set-up of the SDK that fails this question to the one that holds."""
    plan = plan_of(sdk, id) if sdk else None
    if not (sdk and isinstance(plan, Plan) and plan.setups[1:]):
        return ""
    before, after = (plan.obvious, plan.others[-1]) if plan.others else reversed(plan.setups)
    old, new = (setup.recipe(sdk).excerpt.splitlines() for setup in (before, after))
    return "\n".join(difflib.unified_diff(old, new, before.label, after.label, lineterm="")) + "\n"
