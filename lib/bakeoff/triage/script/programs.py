"""The script, for a program whose prompt, tools and schema are its own."""

import json
from dataclasses import replace

from bakeoff.core.steps import Model, Report, Request, Say, Step
from bakeoff.engine.endings import properly


def for_a_program(model: Model, prompt: str) -> Model:
    """The script reads the task from our `prompt`, unless the program's own is written like ours."""

    def answer(request: Request) -> Step:
        step = model(request if "<test-command>\n" in request.prompt else replace(request, prompt=prompt))
        if not isinstance(step, Report | Say) and request.offers(step):
            return step
        fields = step.fields if isinstance(step, Report) else {}
        if wanted := request.report_schema.get("properties"):
            return properly(request, {name: value for name, value in fields.items() if name in wanted})
        return step if isinstance(step, Say) else Say(json.dumps(fields))

    return answer
