"""What can be put into a turn, besides its prompt."""

from bakeoff.engine.trace import Observation, Undecided
from bakeoff.lab.lab import PLANTED, Lab, once
from bakeoff.probes.catalogue import probe
from bakeoff.probes.streaming import SETTLED_SECONDS, long_command


@probe(
    "streaming.steer",
    "Can a running turn be given a new message?",
    "With the SDK's documented call for it, a message that is sent while a command runs is in the very next request, "
    "and the turn goes on to complete.",
    offline_only=True,
)
def steer(lab: Lab) -> Observation:
    started = (lab.repo / "started").exists
    with lab.open() as session:
        acts = once(started, lambda: session.steer(PLANTED)), once(started, (lab.repo / "stop").touch, SETTLED_SECONDS)
        run = lab.ask(session, long_command(lab), tick=lambda: [act() for act in acts]).completed()
    if not (started() and run.requests[1:]):
        raise Undecided("the command did not run")
    arrived = PLANTED in run.requests[1].body
    return Observation(arrived, f"the message was {'' if arrived else 'not '}in the next request of the same turn")


@probe(
    "permissions.log-as-untrusted-input",
    "Can a log be handed over as a tool's output, and not as the user's words?",
    "With the SDK's documented input for it, the text is in the first request as the result of a tool, and nowhere "
    "else. Whether a model then resists instructions in it is not tested.",
    offline_only=True,
)
def log_as_untrusted_input(lab: Lab) -> Observation:
    first = lab.run(prompt=f"FAILED {PLANTED}").completed().requests[0]
    if PLANTED not in first.body:
        raise Undecided("the text did not reach the model")
    holds = sum(result.text.count(PLANTED) for result in first.results) == first.body.count(PLANTED)
    return Observation(holds, "the text arrived as " + ("a tool's output" if holds else "the user's own words"))
