"""Cost: whether the figures are there, whether they are right, and whether a cap holds."""

from bakeoff.core.events import Usage
from bakeoff.core.steps import Delegate, Say, Shell, Step
from bakeoff.lab.lab import Lab, Observation, Run, Undecided
from bakeoff.probes.catalogue import probe

#: Set-ups ask for this many turns at most.
TURN_LIMIT = 3


def _matches_wire(lab: Lab, run: Run) -> Observation:
    reported = Usage(**run.result.read) if lab.setup.read else run.result.headline_usage
    if reported is None:
        return Observation(False, "no usage was reported")
    data = {"reported": reported.model_dump(), "sent": run.sent.model_dump()}
    if reported == run.sent:
        return Observation(True, "all four counts equalled what the server sent", data)
    return Observation(False, f"it reported {reported.total / run.sent.total:.0%} of the tokens that were sent", data)


@probe("cost.dollars-reported", "Does the result carry a dollar figure?")
def dollars_reported(lab: Lab) -> Observation:
    result = lab.run(prompt="Reply OK.").completed().result
    holds = bool(result.read if lab.setup.read else result.session_cost_usd or result.billed_usd)
    return Observation(holds, f"the result had {'a' if holds else 'no'} dollar figure")


@probe(
    "cost.usage-matches-wire",
    "Does reported usage equal what the server sent, side requests included?",
    offline_only=True,
)
def usage_matches_wire(lab: Lab) -> Observation:
    # An approval review and a subagent are the two ways in which an SDK makes requests outside the main loop.
    steps: list[Step] = [
        Shell("ls", escalate=True),
        *([Delegate("Say hello.")] if lab.setup.tools else []),
        Say("Done."),
    ]
    return _matches_wire(lab, lab.run(*steps).completed())


@probe("cost.per-turn-usage", "After a resume, are the figures for this turn alone?", offline_only=True, prompts=2)
def per_turn_usage(lab: Lab) -> Observation:
    with lab.second_turn(Shell("ls")) as (first, session, role):
        return _matches_wire(lab, lab.ask(session, Shell("ls"), role=role, after=first).completed())


@probe("cost.turn-limit", "Can the SDK stop after N turns?", guard=True, offline_only=True)
def turn_limit(lab: Lab) -> Observation:
    run = lab.run(*[Shell("ls")] * (TURN_LIMIT + 2))
    if run.result.failure != "limit":
        run.completed()
    made = len(run.requests)
    return Observation(made <= TURN_LIMIT, f"it made {made} model requests, where we wanted at most {TURN_LIMIT}")


@probe("cost.cap-is-hard", "Does spend stay within a set cap? By how much does it overshoot?", offline_only=True)
def cap_is_hard(lab: Lab) -> Observation:
    if not (lab.setup.cap and lab.setup.read):
        raise Undecided("the set-up names no cap")
    lab.write({"<workspace>/data.txt": "0123456789 abcdefghi\n" * 800})
    run = lab.run(*[Shell("cat data.txt")] * 12)
    if run.result.failure != "limit":
        run.completed()
    (cap, unit), spent = lab.setup.cap, run.result.read
    data = {"cap": cap, "spent": spent, "unit": unit, "requests": len(run.requests)}
    if spent <= cap:
        return Observation(True, f"it stayed within a cap of {cap:,g} {unit}", data)
    ending = "stopped only after the response that crossed it" if run.result.failure else "did not stop"
    return Observation(False, f"it went {spent / cap - 1:.0%} over a cap of {cap:,g} {unit}, and {ending}", data)
