"""How the model ends a turn, once it has nothing left to try."""

import json
from collections.abc import Mapping
from dataclasses import replace

from bakeoff.core.steps import Break, Call, Fail, Report, Request, Say, Step
from bakeoff.engine.editing import about
from bakeoff.engine.fitting import fitting
from bakeoff.engine.scene import Ending, Scene
from bakeoff.engine.trace import Trace

DONE = "Done."
_MISFIT = {"category": "gremlins", "not in any schema": True}


def properly(request: Request, chosen: Mapping[str, object], text: str = "", file: str = "") -> Step:
    """By the route that the subject asks for, with a report that fits its schema and has the `chosen` fields."""
    made_up = fitting(request.report_schema, text=text)
    made_up = about(file, made_up) if file else made_up
    fields = {**(made_up if isinstance(made_up, dict) else {}), **chosen} if chosen else made_up
    if request.report_tool:
        accepted = any(result.exit_code == 0 for result in request.results[-1:])
        return Say(DONE) if accepted and request.last_call == request.report_tool else Call(request.report_tool, fields)
    if not (request.report_schema or chosen):
        return Say(text or DONE)
    return Report(fields) if request.offers(Report(fields)) else Say(json.dumps(fields))


def fault(ending: Ending, trace: Trace, is_a_turn: bool) -> Step | None:
    """The provider's answer, if it fails before the model gets to say anything."""
    trace.asked_again |= trace.faulted and is_a_turn
    if ending == "outage" or (ending == "late outage" and trace.faulted):
        trace.faulted = True
        return Fail(400)
    if ending in ("429", "cut") and is_a_turn and not trace.faulted:
        trace.faulted = True
        return Fail(429) if ending == "429" else Break("cut")
    return None


def last_step(scene: Scene, request: Request, trace: Trace) -> Step:
    step, ending = properly(request, scene.report, scene.says, scene.about), scene.ending
    trace.faulted |= ending in ("prose", "misfit", "late outage")
    match ending:
        case "prose":
            return Say("It looks flaky to me.")
        case "misfit":
            return Report(_MISFIT) if request.offers(Report(_MISFIT)) else Say(json.dumps(_MISFIT))
        case "late outage":
            return replace(step, then_fail=True) if isinstance(step, Report) else Break("cut")
    return step
