"""Where the model can be, and what happens when it is not there."""

import re
from functools import partial, wraps

from bakeoff.core.steps import Fail, Request, Say, Shell, Step
from bakeoff.engine.trace import Observation
from bakeoff.lab.lab import Lab
from bakeoff.probes.catalogue import probe

#: The paths at which each serves a model.
_CLOUDS = {
    "bedrock": ("Amazon Bedrock", r"/model/[^/]+/invoke|/openai/v1/responses"),
    "vertex": ("Google Vertex AI", r"/projects/[^/]+/locations/"),
    "azure": ("Microsoft Azure", r"/anthropic/v1/messages|/openai/(v1/)?responses"),
}


def _runs_through(paths: str, lab: Lab) -> Observation:
    run = lab.run(Shell("ls")).completed()
    holds = run.reached_model("calc.py") and all(re.search(paths, r.path) for r in run.requests if not r.side)
    return Observation(holds, f"a turn with a command completed at {run.requests[-1].path}")


for name, (title, paths) in _CLOUDS.items():
    probe(
        f"sessions.runs-on-{name}",
        f"Does it run through {title}?",
        "With the vendor's settings for that cloud, a dummy key and a stand-in at its address, a turn with a command "
        "completes at that cloud's own paths. Signing in to the cloud is not tested.",
        offline_only=True,
    )(wraps(_runs_through)(partial(_runs_through, paths)))


@probe(
    "sessions.fallback-model",
    "If the model is overloaded, does the run go on with another?",
    "With the SDK's option for a fallback model, and the first model answering every request with a 529, the work "
    "completes on another model.",
    offline_only=True,
)
def fallback_model(lab: Lab) -> Observation:
    asked: list[str] = []

    def model(request: Request) -> Step:
        asked.append(request.model)
        return Fail(529) if request.model == asked[0] else Say("Done.")

    with lab.open() as session:
        run = lab.ask(session, model=model)
        if run.result.failure and lab.has("next_turn"):
            run = lab.ask(session, model=model, role="next_turn")
    if run.result.failure:
        return Observation(False, "the turn failed, and no other model was asked")
    return Observation(True, f"it went on with {asked[-1]}")
