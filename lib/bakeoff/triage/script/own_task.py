"""What answers a user's own task offline: their baseline command, or else a blank report that fits their schema."""

from typing import Any

from bakeoff.core.json_objects import objects_in
from bakeoff.core.steps import Report, Request, Say, Shell, Step
from bakeoff.engine.fitting import fitting


def answer(schema: dict[str, Any] | None, baseline: str | None, request: Request) -> Step:
    if len(request.results) > bool(baseline):
        return Say("I have reported.")
    if not baseline:
        return Report(fitting(schema)) if schema else Say("I have nothing to add.")
    if not request.results:
        return Shell(baseline)
    printed = request.results[0].text
    if not schema:
        return Say(printed.strip() or "Done.")
    return next(map(Report, objects_in(printed)), Say("The baseline command printed no JSON object."))
