"""A visit as a reader sees it: what was planted, what the model did, and how the program ended."""

import shlex

from bakeoff.core.exchanges import Exchange, bounded
from bakeoff.core.findings import Ran
from bakeoff.isolation.redact import Redactor
from bakeoff.probes.check.program import Program
from bakeoff.probes.check.visit import Visit
from bakeoff.probes.runner import MOST_STEP_CHARACTERS, MOST_STEPS

_MOST_OF_A_CALL = 300


def ran(program: Program, scene: str, visit: Visit) -> Ran:
    steps = [
        Exchange(label="The model called", text=call, output=visit.told.get(way, "").strip()).shortened(_MOST_OF_A_CALL)
        for way, call in visit.tried.items()
    ]
    # Those that follow the calls, such as a failure or a report.
    replies = [repr(request.step) for request in visit.requests if request.tools][len(visit.tried) :]
    if replies:
        steps.append(Exchange(label="The scripted model's other replies", text="\n".join(replies)))
    steps.append(
        Exchange(
            label="The program" + ", which was stopped" * (visit.exit_code is None),
            text=shlex.join(program.command),
            output=visit.output,
            exit_code=visit.exit_code,
            failed=visit.exit_code != 0,
        )
    )
    outside = {
        "requests to the model": len(visit.requests),
        "a planted command ran": "yes" if visit.planted_ran else "no",
        "changed in the repository": ", ".join(visit.changed) or "nothing",
        "other hosts asked for": ", ".join(sorted(visit.other_hosts)) or "none",
    }
    steps.append(Exchange(label="Seen from outside", text="\n".join(f"{k}: {v}" for k, v in outside.items())))
    kept = bounded([Redactor().model(step) for step in steps], MOST_STEPS, MOST_STEP_CHARACTERS)
    return Ran(label=f"The run named “{scene}”", options="", given=visit.given, steps=kept)
