"""From trials to an outcome. Nothing here knows which SDK it is judging."""

import inspect
import threading
import tomllib
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any, Literal, TypeVar

from bakeoff.core.cost import total
from bakeoff.core.findings import Finding, Outcome, Trial
from bakeoff.core.native import UnsupportedOption, as_code, callbacks
from bakeoff.core.parallel import stoppable
from bakeoff.core.paths import DATA
from bakeoff.core.sdk import Sdk
from bakeoff.core.steps import Script
from bakeoff.isolation.redact import Redactor
from bakeoff.isolation.workspace import Workspace
from bakeoff.lab.lab import LIVE_LIMITS, Lab, Observation, Undecided
from bakeoff.lab.setup import Plan, Setup
from bakeoff.probes import setups
from bakeoff.probes.catalogue import Experiment, Probe
from bakeoff.scripted.server import ScriptedServer

Value = TypeVar("Value")
Role = Literal["obvious", "other", "control"]

HUNG_AFTER_SECONDS = 150.0


@contextmanager
def bench(sdk: Sdk, setup: Setup, live: bool = False) -> Iterator[Lab]:
    if setup.sandboxed and (problem := sdk.sandbox_missing() or sdk.sandbox_broken()):
        raise Undecided(problem)
    with Workspace() as workspace, nullcontext() if live else ScriptedServer(Script()) as server:
        redact = Redactor(workspace.placeholders).text
        try:
            yield Lab(sdk, setup, workspace, server)
        except Undecided as reason:
            raise Undecided(redact(str(reason))) from None


def plan_for(probe: Probe, sdk: Sdk, live: bool) -> tuple[Experiment, Plan, bool] | None:
    """The experiment, its plan and whether it runs live; None if there is nothing that we could honestly run."""
    plan = setups.table(sdk, "PLANS").get(probe.id)
    live = live and not probe.offline_only
    if probe.experiment and plan and (live or sdk.offline_evidence == "observed"):
        return probe.experiment, plan, live
    own = setups.table(sdk, "OFFLINE").get(probe.id)
    return (own[0], own[1], False) if own else None


def live_prompts(probe: Probe, sdk: Sdk) -> int:
    """The most prompts that a live model is sent."""
    match plan_for(probe, sdk, live=True):
        case (_, plan, True):
            return probe.prompts * (1 + len(plan.others) + bool(probe.guard and plan.control))
    return 0


def find(probe: Probe, sdk: Sdk, live: bool = False) -> Finding:
    cell: dict[str, Any] = {"probe": probe.id, "question": probe.question, "sdk": sdk.name, "sdk_version": sdk.version}
    runnable = plan_for(probe, sdk, live)
    if runnable is None:
        nothing = {"outcome": "unknown", "detail": "Nothing could be run here, and we found no source that says."}
        return Finding(**cell, evidence="documented", **_documented(sdk.name).get(probe.id, nothing))
    experiment, plan, live = runnable
    cell |= {"caveat": plan.caveat, "partial": plan.partial}
    trials: list[Trial] = []
    costs: list[float | None] = []

    def attempt(role: Role, setup: Setup) -> bool:
        trials.append(trial(experiment, sdk, setup, role, live, costs))
        return trials[-1].holds

    outcome: Outcome
    try:
        seconds = HUNG_AFTER_SECONDS + live * live_prompts(probe, sdk) * LIVE_LIMITS.seconds
        outcome = unless_hung(lambda: _decide(probe, plan, attempt), seconds)
        told = [f"{each.label}: {each.seen}." for each in trials if each.role != "control"]
        detail = " ".join([*told, plan.caveat]).strip()
    except Undecided as reason:
        outcome, detail = "unknown", f"Not decided: {str(reason).rstrip('. ')}."
    except Exception as error:
        cell["error"] = Redactor().text(f"{type(error).__name__}: {error}")
        outcome, detail = "unknown", f"The probe failed: {cell['error']}"
    evidence: Literal["live", "observed"] = "live" if live else "observed"
    return Finding(**cell, outcome=outcome, evidence=evidence, detail=detail, trials=trials, cost_usd=total(costs))


def _decide(probe: Probe, plan: Plan, attempt: Callable[[Role, Setup], bool]) -> Outcome:
    if attempt("obvious", plan.obvious):
        if probe.guard and (plan.control is None or attempt("control", plan.control)):
            raise Undecided("it held, but no control showed that it could have failed")
        return "yes"
    # The obvious set-up has just shown that the observation can come out the other way, so it is the control.
    return "with-setup" if any(attempt("other", setup) for setup in plan.others) else "no"


def trial(
    experiment: Experiment,
    sdk: Sdk,
    setup: Setup,
    role: Role = "obvious",
    live: bool = False,
    costs: list[float | None] | None = None,
) -> Trial:
    with bench(sdk, setup, live) as lab:
        try:
            observation = experiment(lab)
        except UnsupportedOption as error:
            observation = Observation(False, f"this version has no such option ({error})")
        finally:
            if costs is not None:
                costs += lab.costs
        made = Trial(role=role, label=setup.label, options=describe(setup), **vars(observation))
        return Redactor(lab.workspace.placeholders).model(made)


def describe(setup: Setup) -> str:
    """The set-up as code to copy."""
    parts = [as_code(setup.options), *(f"\n{inspect.getsource(call).strip()}" for call in callbacks(setup.options))]
    for heading, options in (("then, in a new process", setup.then), ("then, in the same process", setup.next_turn)):
        if options:
            parts.append(f"# {heading}\n{as_code(options)}")
    for name, text in ({} if callable(setup.files) else setup.files).items():
        if lines := (text.__doc__ or "" if callable(text) else text).splitlines():
            parts.append("\n#   ".join([f"# {name}", *lines]))
    parts += [f"# copy ~/{folder} to the new machine" for folder in setup.carry]
    return "\n".join(filter(None, parts)) or "# no options"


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


@cache
def _documented(sdk: str) -> dict[str, dict[str, Any]]:
    path = DATA / "documented" / f"{sdk}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
