"""A command of the workbook's own, such as a set-up command, in a worker that takes all its processes along."""

import json
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence

from bakeoff.core.events import Emit, Event, Result
from bakeoff.core.recipe import Code, Recipe
from bakeoff.core.turn import Command
from bakeoff.isolation.session import Session
from bakeoff.isolation.workspace import Workspace

_KEPT_BYTES = 4_000_000


def run_command(
    command: Sequence[str],
    workspace: Workspace,
    variables: Mapping[str, str],
    timeout: float,
    give_up: Callable[[Session], bool] | None = None,
) -> Command:
    """Gives the end of the output. The exit code is None if the command had to be stopped."""
    with Session(__name__, Recipe(), workspace, variables) as session:

        def tick() -> None:
            if give_up and give_up(session):
                session.stop("cancelled", "it was stopped")

        turn = session.ask(json.dumps(command), timeout=timeout, tick=tick)
    # A turn that was stopped has the reason in place of its text.
    output = turn.events[-1].text or turn.result.text
    return Command(command[-1], output, None if turn.result.failure else turn.events[-1].exit_code)


class Driver:
    def __init__(self, code: Code, emit: Emit) -> None:
        self._emit = emit
        self._process: subprocess.Popen[bytes] | None = None

    def turn(self, prompt: str, role: str) -> None:
        # A file and not a pipe, which a daemon that the command leaves behind would hold open.
        with tempfile.TemporaryFile() as output:
            self._process = subprocess.Popen(json.loads(prompt), stdout=output, stderr=output)
            code = self._process.wait()
            output.seek(max(0, output.seek(0, 2) - _KEPT_BYTES))
            self._emit(
                Event(kind="result", exit_code=code, text=output.read().decode(errors="replace"), result=Result())
            )

    def cancel(self) -> None:
        if self._process:
            self._process.kill()

    def close(self) -> None:
        pass
