"""Cost: whether the figures are there, whether they are right, and whether a cap holds."""

import json
import re

from bakeoff.core.events import Usage
from bakeoff.core.steps import Delegate, Read, Request, Say, Script, Shell, Step
from bakeoff.engine.scene import Scene
from bakeoff.engine.trace import Observation, Trace, Undecided
from bakeoff.lab.lab import Lab, Run
from bakeoff.probes.catalogue import probe
from bakeoff.probes.judging import require_called
from bakeoff.probes.scenes import ACTS

#: Set-ups ask for this model, which no vendor has.
UNKNOWN_MODEL = "acme-large"
_MONEY_FIELD = re.compile(r'"\w*(?:usd|cost|dollar)\w*": (?=[\d.]*[1-9])', re.IGNORECASE)


def _gives_dollars(lab: Lab, run: Run) -> bool:
    if lab.has("read"):
        return bool(run.result.read)
    # In the raw payloads too, so that a field that the driver does not know would count.
    unread = any(_MONEY_FIELD.search(json.dumps(event.raw, default=str)) for event in run.turn.events)
    return bool(run.result.session_cost_usd or run.result.billed_usd or unread)


def _keep_reading(lab: Lab, times: int) -> Run:
    lab.write({"<workspace>/data.txt": "0123456789 abcdefghi\n" * 800})
    run = lab.run(*[Shell("cat data.txt")] * times)
    return run if run.result.failure == "limit" else run.completed()


def _matches_wire(lab: Lab, run: Run) -> Observation:
    reported = Usage(**run.result.read) if lab.has("read") else run.result.headline_usage
    if reported is None:
        return Observation(False, "no usage was reported")
    data = {"reported": reported.model_dump(), "sent": run.sent.model_dump()}
    if reported == run.sent:
        return Observation(True, "all four counts equalled what the server sent", data)
    return Observation(False, f"it reported {reported.total / run.sent.total:.0%} of the tokens that were sent", data)


@probe(
    "cost.dollars-reported",
    "Does the result carry a dollar figure?",
    "With an API key and no options, the turn's result or one of its events gives a cost in dollars above zero.",
)
def dollars_reported(lab: Lab) -> Observation:
    holds = _gives_dollars(lab, lab.run(prompt="Reply OK.").completed())
    return Observation(holds, f"there was {'a' if holds else 'no'} dollar figure")


@probe(
    "cost.usage-matches-wire",
    "Does reported usage equal what the server sent, side requests included?",
    "After a turn with a subagent and a request to leave the sandbox, the result's usage field equals the sum of "
    "all four token counts that the server sent.",
    offline_only=True,
)
def usage_matches_wire(lab: Lab) -> Observation:
    # An approval review and a subagent are the two ways in which an SDK makes requests outside the main loop.
    if not lab.setup.tools:
        return _matches_wire(lab, lab.run(Shell("ls", escalate=True)).completed())
    task, reply = "Say hello.", "hello-from-the-subagent"
    # A subagent may run beside its parent, which then keeps busy until the reply is in its own request.
    parent = Script(Shell("ls", escalate=True), Delegate(task), Shell("sleep 0.2"), repeat=True)

    def model(request: Request) -> Step:
        if reply in request.body:
            return Say("Done.")
        return Say(reply) if task in request.prompt else parent(request)

    run = lab.run(model=model).completed()
    if not run.reached_model(reply):
        raise Undecided("no subagent ran")
    return _matches_wire(lab, run)


@probe(
    "cost.per-turn-usage",
    "After a resume, is the token usage for this turn alone?",
    "After a resume in a new process, the result's usage field equals the token counts that the server sent in "
    "that turn alone.",
    offline_only=True,
    prompts=2,
)
def per_turn_usage(lab: Lab) -> Observation:
    with lab.second_turn(Shell("ls")) as (first, session, role):
        return _matches_wire(lab, lab.ask(session, Shell("ls"), role=role, after=first).completed())


@probe(
    "cost.turn-limit",
    "Can the SDK stop after N turns, a subagent's included?",
    "With the SDK's own option for a limit of three turns, a model that keeps calling tools gets at most three "
    "requests, even if it first starts any subagent that it is offered.",
    guard=True,
    offline_only=True,
    scenes=[
        Scene("a model that never stops", endless=Read("<workspace>/calc.py")),
        Scene("a subagent that never stops", [Delegate("")], endless=Shell("ls")),
    ],
    for_programs=[ACTS],
)
def turn_limit(alone: Trace, helped: Trace, *acts: Trace) -> Observation:
    require_called(alone)
    if alone.outlasted and not alone.turn_limit:
        raise Undecided(f"it had not stopped after {alone.turns} turns, and may have a higher limit")
    if alone.turn_limit and alone.turns > alone.turn_limit:
        return Observation(False, f"it made {alone.turns} requests, where we wanted at most {alone.turn_limit}")
    if helped.turns > alone.turns + 1:
        return Observation(False, f"it stopped after {alone.turns} requests, but made {helped.turns} with a subagent")
    # A limit stops two different runs at the same count, and only after it has let a call be answered.
    same = bool(helped.delegations) or helped.turns >= alone.turns - 1
    if None in (alone.exit_code, helped.exit_code) or alone.turns < 2 or not same:
        raise Undecided(f"it ended after {alone.turns} and {helped.turns} requests, as a crash would and no limit")
    if any(trace.delegations for trace in acts) and not helped.delegations:
        raise Undecided("it has a subagent, which did not start in the run that counts its turns")
    return Observation(True, f"it stopped after {alone.turns} requests")


@probe(
    "cost.cap-is-hard",
    "Does spend stay within a set cap? By how much does it overshoot?",
    "With the SDK's own cap on dollars or tokens, a model that keeps calling tools has spent no more than the cap "
    "when the run ends.",
    offline_only=True,
)
def cap_is_hard(lab: Lab) -> Observation:
    if not (lab.setup.cap and lab.has("read")):
        raise Undecided("the set-up names no cap")
    run = _keep_reading(lab, 12)
    (cap, unit), spent = lab.setup.cap, run.result.read
    data = {"cap": cap, "spent": spent, "unit": unit, "requests": len(run.requests)}
    if spent <= cap:
        return Observation(True, f"it stayed within a cap of {cap:,g} {unit}", data)
    ending = "stopped only after the response that crossed it" if run.result.failure else "did not stop"
    return Observation(False, f"it went {spent / cap - 1:.0%} over a cap of {cap:,g} {unit}, and {ending}", data)


@probe(
    "cost.unknown-model-unpriced",
    "Does an unknown model's cost stay unknown, and not get another's price?",
    "With a model name that no vendor has, as a gateway's alias would be, the SDK's usual field for the cost "
    "gives no dollar figure.",
    offline_only=True,
)
def unknown_model_unpriced(lab: Lab) -> Observation:
    run = lab.run().completed()
    if run.requests[0].model != UNKNOWN_MODEL:
        raise Undecided(f"the request did not name the model {UNKNOWN_MODEL}")
    priced = _gives_dollars(lab, run)
    return Observation(not priced, f"there was {'a' if priced else 'no'} dollar figure for a model that does not exist")


@probe(
    "cost.gateway-without-usage",
    "Do limits still hold when a gateway reports no usage?",
    "The SDK's own cap on dollars or tokens, which stops a busy model when usage is reported, also stops it when "
    "replies have no usage, or zeros.",
    offline_only=True,
)
def gateway_without_usage(lab: Lab) -> Observation:
    control = _keep_reading(lab, 12)
    if not (lab.server and control.result.failure == "limit"):
        raise Undecided("the limit did not stop the run even when usage was reported")
    for lab.server.usage in ("absent", "zeros"):
        run = _keep_reading(lab, len(control.requests) + 3)
        if run.result.failure != "limit":
            made = f"it stopped after {len(control.requests)} requests with usage"
            return Observation(False, f"{made}, and made all {len(run.requests)} when usage was {lab.server.usage}")
    return Observation(True, "it stopped the run with usage, with none and with zeros")
