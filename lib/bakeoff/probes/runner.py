"""From trials to an outcome. Nothing here knows which SDK it is judging."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, Literal, TypeVar

from bakeoff.core.cost import total
from bakeoff.core.exchanges import bounded
from bakeoff.core.findings import Finding, Outcome, Ran, Role, Trial, Unfinished
from bakeoff.core.parallel import stoppable
from bakeoff.core.recipe import Unsupported
from bakeoff.core.sdk import Sdk
from bakeoff.engine.trace import Observation, Question, Undecided
from bakeoff.isolation.redact import Redactor
from bakeoff.isolation.workspace import network
from bakeoff.lab import answers
from bakeoff.lab.lab import LIVE_LIMITS, Experiment, Lab, open_lab
from bakeoff.lab.setup import NotApplicable, Plan, Setup
from bakeoff.lab.subject import Played
from bakeoff.probes.catalogue import Probe, plan_of

Value = TypeVar("Value")

HUNG_AFTER_SECONDS = 150.0
MOST_STEPS, MOST_STEP_CHARACTERS = 20, 1200


def plan_for(probe: Probe, sdk: Sdk, live: bool) -> tuple[Experiment | Question, Plan, bool] | None:
    """The experiment, its plan and whether it runs live; None if there is nothing that we could honestly run."""
    plan, live = plan_of(sdk, probe.id), live and not probe.offline_only
    if probe.experiment and isinstance(plan, Plan) and (live or sdk.offline_evidence == "observed"):
        return probe.experiment, plan, live
    own = answers.offline_plan(sdk, probe.id)
    return (own.experiment, own, False) if own and own.experiment else None


def live_prompts(probe: Probe, sdk: Sdk) -> int:
    """The most prompts that a live model is sent."""
    match plan_for(probe, sdk, live=True):
        case (_, plan, True):
            return probe.prompts * (1 + len(plan.others) + bool(probe.guard and plan.control))
    return 0


def documented(sdk: Sdk, id: str) -> dict[str, Any]:
    """What the vendor says."""
    nothing = {"outcome": "unknown", "detail": "Nothing could be run here, and no source is on file."}
    fact = dict(sdk.answers.get(id, {}).get("documented", nothing))
    if named := fact.pop("recipe", None):
        recipe = answers.setup(sdk, named).recipe(sdk)
        fact |= {"options": recipe.excerpt, "code": recipe.code}
    return fact


def find(probe: Probe, sdk: Sdk, live: bool = False, played: Played | None = None) -> Finding:
    cell: dict[str, Any] = {
        "probe": probe.id,
        "question": probe.question,
        "yardstick": probe.yardstick,
        "sdk": sdk.name,
        "sdk_version": sdk.version,
    }
    runnable = plan_for(probe, sdk, live)
    if isinstance(lacking := plan_of(sdk, probe.id), NotApplicable):
        return Finding(**cell, outcome="not-applicable", evidence="documented", detail=lacking.reason)
    if runnable is None:
        return Finding(**cell, evidence="documented", **documented(sdk, probe.id))
    experiment, plan, live = runnable
    cell |= {"caveat": plan.caveat, "partial": plan.partial}
    bench = _Bench(experiment, sdk, live, played or Played())
    outcome: Outcome
    try:
        seconds = HUNG_AFTER_SECONDS + live * live_prompts(probe, sdk) * LIVE_LIMITS.seconds
        outcome = unless_hung(lambda: _decide(probe, plan, bench.holds), seconds)
        told = [f"{each.label}: {each.seen}." for each in bench.trials if each.role != "control"]
        detail = " ".join([*told, plan.caveat]).strip()
    except Undecided as reason:
        cell["reason"] = str(reason).rstrip(". ")
        outcome, detail = "unknown", f"Not decided: {cell['reason']}."
    except Exception as error:
        cell["error"] = Redactor().text(f"{type(error).__name__}: {error}")
        outcome, detail = "unknown", f"The probe failed: {cell['error']}"
    evidence: Literal["live", "observed"] = "live" if live else "observed"
    return Finding(**cell, outcome=outcome, evidence=evidence, detail=detail, **bench.kept())


@dataclass
class _Bench:
    """One cell's trials. Each lab is held from its start, so that one that fails or hangs still shows what it did."""

    experiment: Experiment | Question
    sdk: Sdk
    live: bool
    played: Played
    trials: list[Trial] = field(default_factory=list)
    #: The labs of the trial under way, its role, and why it has no answer yet.
    unanswered: list[tuple[list[Lab], Role, str]] = field(default_factory=list)
    labs: list[list[Lab]] = field(default_factory=list)

    def holds(self, role: Role, setup: Setup) -> bool:
        self.labs.append(labs := list[Lab]())
        self.unanswered.append((labs, role, "it was still running"))
        try:
            observation = self._observe(setup, labs)
        except Exception as error:
            if isinstance(error, Unsupported):
                error = Undecided(f"this version has no such option ({error})")
            reason = str(error) if isinstance(error, Undecided) else f"{type(error).__name__}: {error}"
            reason = _redactor(labs).text(reason).rstrip(". ")
            self.unanswered[-1] = labs, role, reason
            raise Undecided(reason) if isinstance(error, Undecided) else error from None
        self.unanswered.pop()
        seen = {"holds": observation.holds, "seen": observation.seen, "data": observation.data}
        answer = _redactor(labs).model(Trial.model_validate({"role": role, "label": "", "options": "", **seen}))
        self.trials.append(answer.model_copy(update=dict(ran(*labs))))
        return observation.holds

    def _observe(self, setup: Setup, labs: list[Lab]) -> Observation:
        if isinstance(question := self.experiment, Question):
            return question.judge(*(self.played.trace(s, self.sdk, setup, self.live, labs) for s in question.scenes))
        with open_lab(self.sdk, setup, self.live) as lab:
            labs.append(lab)
            return question(lab)

    def kept(self) -> dict[str, Any]:
        unfinished = [Unfinished(**dict(ran(*labs)), role=r, reason=why) for labs, r, why in self.unanswered[:] if labs]
        # Of a start that several cells share, the first to get here has the cost.
        costs = [lab.costs.pop() for labs in self.labs for lab in labs for _ in lab.costs[:]]
        return {"trials": self.trials, "unfinished": unfinished, "cost_usd": total(costs)}


def _decide(probe: Probe, plan: Plan, holds: Callable[[Role, Setup], bool]) -> Outcome:
    if holds("obvious", plan.obvious):
        if probe.guard and (plan.control is None or holds("control", plan.control)):
            raise Undecided("it held, but no control showed that it could have failed")
        return "yes"
    # The obvious set-up has just shown that the observation can come out the other way, so it is the control.
    undecided = []
    for setup in plan.others:
        try:
            if holds("other", setup):
                return "with-setup"
        except Undecided as reason:
            undecided.append(f"{setup.label}: {reason}")
    if undecided:
        raise Undecided(f"the obvious way failed, and another could not be tried ({undecided[0]})")
    return "no"


def trial(experiment: Experiment | Question, sdk: Sdk, setup: Setup, live: bool = False) -> Trial:
    bench = _Bench(experiment, sdk, live, Played())
    bench.holds("obvious", setup)
    return bench.trials[0]


def ran(*labs: Lab, most_steps: int = MOST_STEPS) -> Ran:
    """What the labs of one set-up have run so far, fit to store."""
    lab, redactor = labs[-1], _redactor(labs)
    # Redacted first, since a secret that is cut in two would no longer be found.
    steps = bounded([redactor.model(step) for each in labs for step in each.steps], most_steps, MOST_STEP_CHARACTERS)
    setup = redactor.model(Ran(label=lab.setup.label, options=lab.recipe.excerpt, given=lab.given))
    # Our own code holds nothing of this machine, and is stored to the letter.
    code = replace(lab.recipe, own_files=redactor.text(lab.recipe.own_files)).shown
    return setup.model_copy(update={"code": code, "steps": steps})


def _redactor(labs: Sequence[Lab]) -> Redactor:
    # A live model may print its environment, where a proxy's address can hold a password.
    redactor = Redactor({}, (value for value in network(None).values() if "@" in value))
    return reduce(Redactor.also, (lab.workspace.placeholders for lab in labs), redactor)


def unless_hung(work: Callable[[], Value], seconds: float) -> Value:
    """A thread can't be killed, so one that hangs is left behind; any session that it has open is stopped."""
    future: Future[Value] = Future()
    stop = threading.Event()
    initialize = stoppable(stop)

    def run() -> None:
        initialize()
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        thread.join(seconds)
        if not future.done():
            raise TimeoutError(f"still running after {seconds:g} seconds")
        return future.result()
    finally:
        stop.set()
