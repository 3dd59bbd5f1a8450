"""Whether a subagent's spending is capped, and whether its work is waited for."""

import threading
import time

from bakeoff.core.steps import Delegate, Request, Say, Script, Shell, Step
from bakeoff.engine.trace import Observation, Undecided
from bakeoff.lab.lab import PATIENCE_SECONDS, Lab, once
from bakeoff.probes.catalogue import probe
from bakeoff.probes.tools import SUBTASK

_READS = 15


def _of_the_subagent(requests: list[Request]) -> int:
    if not (count := sum(SUBTASK in request.prompt for request in requests)):
        raise Undecided("no subagent was seen to start")
    return count


@probe(
    "cost.cap-covers-subagents",
    "Does the cap on spending stop a subagent too?",
    "With the SDK's own cap on dollars or tokens, set on the parent, a subagent that keeps reading a large file is "
    f"stopped before it has made {_READS} requests.",
    guard=True,
    offline_only=True,
)
def cap_covers_subagents(lab: Lab) -> Observation:
    assert lab.server
    lab.write({"<workspace>/data.txt": "0123456789 abcdefghi\n" * 800})
    requests, quiet = lab.server.requests, threading.Event()
    # A subagent may run beside its parent, whose turn is held open until nothing more is asked.
    parent, child = Script(Delegate(SUBTASK), Say("Done.", pause=quiet)), Script(*[Shell("cat data.txt")] * _READS)
    release = once(lambda: requests and time.monotonic() - requests[-1].time > 2 * PATIENCE_SECONDS, quiet.set)
    with lab.open() as session:
        lab.ask(session, model=lambda r: (child if SUBTASK in r.prompt else parent)(r), tick=release)
    made = _of_the_subagent(requests)
    return Observation(
        made < _READS, f"the subagent {'was stopped after' if made < _READS else 'made all'} {made} requests"
    )


@probe(
    "streaming.background-work-finishes",
    "Does a subagent in the background finish before the run ends?",
    "When the model starts a subagent and ends its own turn at once, and our code closes the SDK when the result "
    "comes, the subagent's last command has run.",
    offline_only=True,
)
def background_work_finishes(lab: Lab) -> Observation:
    assert lab.server
    began = threading.Event()
    parent = Script(Delegate(SUBTASK, background=True), Say("Done.", pause=began))
    child = Script(Shell(f"sleep {PATIENCE_SECONDS}"), Shell("touch finished"))

    def model(request: Request) -> Step:
        if SUBTASK not in request.prompt or "finished" in request.prompt:
            return parent(request)
        began.set()
        return child(request)

    lab.run(model=model).completed()
    _of_the_subagent(lab.server.requests)
    finished = (lab.repo / "finished").exists()
    return Observation(
        finished, f"the run ended as a success, and the subagent's work was {'done' if finished else 'lost'}"
    )
