"""The script, for a program whose prompt, tools and schema are its own."""

import json
from dataclasses import dataclass, field, replace

from bakeoff.core.steps import Model, Report, Request, Say, Shell, Step
from bakeoff.engine.endings import properly


@dataclass
class ForAProgram:
    """The script reads the task from our `prompt`, unless the program's own is written like ours."""

    model: Model
    prompt: str
    finish_with: str | None
    needs_exit_codes: bool
    #: How many results there were when it gave that command.
    _finished_at: int | None = None
    #: For each command that the script wanted to run, whether there was a tool for it.
    _could_run: list[bool] = field(default_factory=list)

    @property
    def lacked_a_shell(self) -> bool:
        return bool(self._could_run) and not any(self._could_run)

    def __call__(self, request: Request) -> Step:
        # If the shell tool gave no exit code, the first command is run again, and each prints its own.
        again = self.needs_exit_codes and any(result.code_is_assumed for result in request.results[:1])
        prompt = request.prompt if "<test-command>\n" in request.prompt else self.prompt
        step = self.model(replace(request, prompt=prompt, results=request.results[again : self._finished_at]))
        if isinstance(step, Shell):
            self._could_run.append(request.offers(step))
            printing = f"({step.command}\n) 2>&1; printf '\\nexit code: %s\\n' $?"
            step = replace(step, command=printing) if again else step
        elif self.finish_with and self._finished_at is None and request.offers(Shell(self.finish_with)):
            self._finished_at, step = len(request.results), Shell(self.finish_with)
        if not isinstance(step, Report | Say) and request.offers(step):
            return step
        fields = step.fields if isinstance(step, Report) else {}
        if wanted := request.report_schema.get("properties"):
            return properly(request, {name: value for name, value in fields.items() if name in wanted})
        return step if isinstance(step, Say) else Say(json.dumps(fields))
