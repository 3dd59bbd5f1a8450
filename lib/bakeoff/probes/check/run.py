"""From a program and its must-haves to findings."""

from collections.abc import Sequence
from dataclasses import fields
from functools import partial

from bakeoff.core import registry
from bakeoff.core.checked import Checked
from bakeoff.core.findings import Finding, here_and_now
from bakeoff.core.parallel import each
from bakeoff.core.sdk import Sdk
from bakeoff.core.startup import python_running
from bakeoff.isolation import sandbox
from bakeoff.lab.lab import Undecided
from bakeoff.lab.setup import Plan
from bakeoff.probes.catalogue import catalogue, plan_of
from bakeoff.probes.check.evidence import ran
from bakeoff.probes.check.program import Program
from bakeoff.probes.check.questions import QUESTIONS, SCENES, Visits, require_control
from bakeoff.probes.check.visit import GEMINI_ENDPOINT, Scene, Visit, visit

_INSIDE_ONLY = "It can't be seen from outside a program: it is about your own code, or needs a second run. Probe it."
_SHOWN_OF_OUTPUT = 4000


def check(program: Program, must_haves: Sequence[str], jobs: int) -> Checked:
    """Raises nothing for what the program does: a crash leaves its findings unknown, and `problem` says why."""
    visits: dict[str, Visit] = {}
    problem = sandbox.unavailable()
    if problem:
        problem = f"the program was not started, because it could not be kept from the network: {problem}"
    else:
        wanted = (scene for id in must_haves if id in QUESTIONS for scene in QUESTIONS[id].scenes)
        names = list(dict.fromkeys(["acts", *wanted]))
        done = each(
            lambda work: work(),
            [*(partial(_whole, program, name) for name in names), partial(visit, None, Scene())],
            jobs,
        )
        visits = dict(zip(names, done, strict=False))
        problem = _problem(program, visits["acts"], done[-1])
    sdk = _sdk_of(visits["acts"]) if visits else None
    output = visits["acts"].output[-_SHOWN_OF_OUTPUT:] if problem and visits else ""
    findings = [_finding(id, visits, problem, sdk) for id in must_haves]
    for finding in (finding for finding in findings if visits and finding.probe in QUESTIONS and not finding.trials):
        finding.ran = [ran(program, name, visits[name]) for name in QUESTIONS[finding.probe].scenes or ["acts"]]
    return Checked(
        command=list(program.command), must_haves=list(must_haves), findings=findings, problem=problem, output=output
    )


def check_starter(sdk: Sdk, must_haves: Sequence[str], jobs: int) -> list[Finding]:
    """Of the must-haves, those that the SDK's answers claim for its starter."""
    ids = claimed_by_starter(sdk, must_haves)
    arguments = ["--repo", "{repo}", "--log", "{log}", "--test-command", Program.test_command]
    if problem := sdk.sandbox_missing() or sdk.sandbox_broken():
        # The starter would stop before it calls the model, which a check can't tell from a wrong endpoint.
        found = [_finding(id, {}, problem, sdk) for id in ids]
    else:
        found = check(Program([*python_running(sdk.starter), *arguments]), ids, jobs).findings if ids else []
    return [
        finding.model_copy(update={"sdk": sdk.name, "sdk_version": sdk.version} | here_and_now()) for finding in found
    ]


def claimed_by_starter(sdk: Sdk, must_haves: Sequence[str]) -> list[str]:
    return [id for id in dict.fromkeys(must_haves) if sdk.answers.get(id, {}).get("starter")]


def _whole(program: Program, name: str) -> Visit:
    """A program that hangs, or has a low turn limit, is started again for the steps that it did not get to."""
    whole = latest = visit(program, SCENES[name]())
    while latest.left and latest.tried and name != "endless":
        latest = visit(program, SCENES[name](), only=latest.left)
        latest.hung_at, latest.doubt = whole.hung_at or latest.hung_at, whole.doubt or latest.doubt
        for part in fields(Visit):
            old, new = getattr(whole, part.name), getattr(latest, part.name)
            joined = (
                old | new if isinstance(new, set | dict) else old + new if part.name in ("requests", "changed") else new
            )
            setattr(whole, part.name, joined)
    return whole


def _problem(program: Program, acts: Visit, bare: Visit) -> str | None:
    if sdk := acts.unscriptable:
        return f"the program uses the {sdk.title}, which has no model endpoint to script, so it can't be checked"
    if not acts.requests:
        hosts = f" It asked for {', '.join(sorted(acts.other_hosts))}." if acts.other_hosts else ""
        variables = [
            sdk.endpoint_variables[0]
            for sdk in registry.sdks().values()
            if sdk.offline_evidence == "observed" and sdk.endpoint_variables
        ] + [GEMINI_ENDPOINT]
        advice = f"If it names an endpoint, that has to come from {' or '.join(dict.fromkeys(variables))}"
        if acts.not_found:
            wires = "Anthropic's Messages, OpenAI's Responses and Gemini's generateContent"
            advice = f"It posted to {', '.join(sorted(acts.not_found))}, and the scripted model speaks only {wires}"
        return f"the program never called the scripted model.{hosts} {advice}"
    # Its limits may have ended the long scene, so it gets a short one in which to end well.
    if acts.exit_code != 0 and (code := visit(program, Scene()).exit_code) != 0:
        return (
            f"after a turn with a valid report, the program {'did not end' if code is None else f'exited with {code}'}"
        )
    try:
        require_control(bare)
    except Undecided as reason:
        return str(reason)
    return None


def _sdk_of(acts: Visit) -> Sdk | None:
    spoken = {request.dialect for request in acts.requests}
    return next((sdk for sdk in registry.sdks().values() if f"{sdk.folder}.dialect" in spoken), acts.unscriptable)


def _finding(id: str, visits: Visits, problem: str | None, sdk: Sdk | None) -> Finding:
    cell = {"probe": id, "question": catalogue()[id].question, "sdk": sdk.name if sdk else "program", "sdk_version": ""}
    unknown = Finding.model_validate(cell | {"outcome": "unknown", "evidence": "observed", "detail": _INSIDE_ONLY})
    if id not in QUESTIONS:
        return unknown
    acts = visits.get("acts", Visit()) if QUESTIONS[id].needs_the_shell else Visit()
    try:
        if problem and not (visits and visits["acts"].requests):
            raise Undecided(problem)
        answer = QUESTIONS[id].read(visits)
        # What got through did get through, but a program that crashes passes nothing.
        if problem and (answer.holds or not answer.trials):
            raise Undecided(problem)
        if acts.doubt and answer.holds:
            raise Undecided(acts.doubt)
    except Undecided as reason:
        return unknown.model_copy(
            update={"detail": f"Not decided: {str(problem or acts.doubt or reason).rstrip('. ')}."}
        )
    plan = plan_of(sdk, id) if sdk and not answer.holds else None
    fix = (plan.obvious, *plan.others)[-1].recipe(sdk).code if sdk and isinstance(plan, Plan) else None
    outcome = "yes" if answer.holds else "no"
    others = ", ".join(f"`{name}`" for name in sorted(acts.never_called))
    caveat = f"These tools of the program's were not tried: {others}." if answer.holds and others else ""
    return unknown.model_copy(
        update={"outcome": outcome, "detail": answer.seen, "trials": answer.trials, "options": fix, "caveat": caveat}
    )
