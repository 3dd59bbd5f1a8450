"""The caller's end of a worker: open an SDK session in isolation, ask, watch, cancel."""

import os
import select
import socket
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from typing import Self

import cloudpickle
import psutil

from bakeoff.core.events import Event, Failure, Result
from bakeoff.core.parallel import check_stopped
from bakeoff.core.recipe import Recipe
from bakeoff.core.sdk import Driver, Sdk
from bakeoff.core.turn import Turn
from bakeoff.isolation import scratch
from bakeoff.isolation.workspace import Workspace, network

#: How long an SDK gets to stop by its own means and report what it spent, before it is killed.
_GRACE_SECONDS = 2.0
#: In the workspace's root: the stdout and stderr of the worker and of what it starts.
WORKER_LOG = "worker.log"

Watch = Callable[[Event], object]
Tick = Callable[[], object]


class Session:
    """Leaving the `with` block, for whatever reason, ends every process that the session started."""

    def __init__(
        self,
        driver: str | type[Driver],
        recipe: Recipe,
        workspace: Workspace,
        variables: Mapping[str, str],
        preload: str | None = None,
    ) -> None:
        """The host imports the recipe's packages once for all its workers, the driver's module, and `preload`."""
        names = (driver, preload, *recipe.packages)
        self._modules = " ".join(["bakeoff.isolation.worker", *(name for name in names if isinstance(name, str))])
        self._log = workspace.root / WORKER_LOG
        environment = {**workspace.environment, **variables}
        self._opening = [(environment, workspace.repo, self._log), (driver, recipe)]
        self._lines: deque[bytes] = deque()
        self._partial = bytearray()
        self._ended = False
        self._ending: tuple[Failure, str] | None = None
        self._deadline = 0.0
        self._last = Turn()
        self._asked = False

    @classmethod
    def of(
        cls, sdk: Sdk, recipe: Recipe, workspace: Workspace, url: str | None, more: Mapping[str, str] | None = None
    ) -> Self:
        """With the scripted model at `url`. Without one, the session is live."""
        connection = sdk.offline(url, workspace.home) if url else sdk.live(os.environ, workspace.home)
        return cls(sdk.driver, recipe, workspace, {**network(url), **connection.environment, **(more or {})})

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._lifeline = stack.enter_context(scratch.connect())
            their_commands, commands = os.pipe()
            self._events, their_events = os.pipe()
            self._commands = os.fdopen(commands, "wb")
            stack.callback(self._close_commands)
            stack.callback(os.close, self._events)
            try:
                socket.send_fds(self._lifeline, [self._modules.encode()], [their_commands, their_events])
            finally:
                os.close(their_commands)
                os.close(their_events)
            self._supervisor, self.pid = map(int, self._lifeline.recv(64).split())
            self.opened = time.monotonic()
            for message in self._opening:
                self._send(message)
            self._open = stack.pop_all()
        return self

    def __exit__(self, error: object, *_: object) -> None:
        with self._open:
            if error is None and not self._ending:
                self.close()
            with suppress(OSError):
                self._lifeline.shutdown(socket.SHUT_WR)
                # The supervisor hangs up once nothing of the run is left.
                self._lifeline.recv(1)

    def close(self) -> None:
        """Let the SDK shut down by its own means, which is when some of them save the session."""
        self._close_commands()
        self._deadline = time.monotonic() + _GRACE_SECONDS
        while self._next_event():
            pass

    def ask(
        self,
        prompt: str,
        role: str = "turn",
        *,
        timeout: float,
        watch: Watch | None = None,
        tick: Tick | None = None,
        before: Result | None = None,
    ) -> Turn:
        """Run one turn. `watch` sees each event and `tick` is called while waiting; either may call `stop`.

        `before` is the last result of a session that was resumed.
        """
        turn = Turn(session_id=self._last.session_id, model=self._last.model)
        turn.before = self._last.result if self._asked else before
        self._last, self._asked, self._ending = turn, True, None
        self._deadline = time.monotonic() + timeout
        self._send((prompt, role))
        while True:
            event = self._next_event(tick)
            if event is None and not (self._ended or self._ending):
                turn.timed_out = True
                self.stop("limit", f"no result within {timeout:g} seconds")
                continue
            if event is None:
                turn.worker_died = not self._ending
                reason = self._log.read_text(errors="replace")[-300:] if self._log.exists() else ""
                lost = Result(status="none", failure="harness", text=f"the worker ended early. {reason}".strip())
                event = Event(kind="result", time=round(time.monotonic() - self.opened, 4), result=lost)
            if event.result and self._ending:
                event.result.failure, event.result.text = self._ending
            turn.events.append(event)
            turn.session_id = event.session_id or turn.session_id
            turn.model = event.model or turn.model
            if watch:
                watch(event)
            if event.result:
                turn.result = event.result
                return turn

    def stop(self, failure: Failure, reason: str) -> None:
        """Cancel the turn, which then ends with this failure whether or not the SDK answers."""
        if not self._ending:
            self._ending = failure, reason
            self._deadline = time.monotonic() + _GRACE_SECONDS
            self._send("cancel")

    def steer(self, text: str) -> None:
        """Have the recipe's `steer` add this to the running turn."""
        self._send((text, "steer"))

    def processes(self) -> list[psutil.Process]:
        """The worker and everything that it started and that still runs, orphans included."""
        running = []
        for process in psutil.Process(self._supervisor).children(recursive=True):
            with suppress(psutil.Error):
                if process.status() != psutil.STATUS_ZOMBIE:
                    running.append(process)
        return running

    def _send(self, message: object) -> None:
        data = cloudpickle.dumps(message)
        # A worker that has gone shows as the end of its events.
        with suppress(BrokenPipeError, ValueError):
            self._commands.write(data)
            self._commands.flush()

    def _close_commands(self) -> None:
        with suppress(BrokenPipeError):
            self._commands.close()

    def _next_event(self, tick: Tick | None = None) -> Event | None:
        """None once the worker has ended or the deadline has passed."""
        waiting = select.poll()
        waiting.register(self._events, select.POLLIN)
        while not self._lines:
            check_stopped()
            if tick:
                tick()
            if self._ended or time.monotonic() > self._deadline:
                return None
            if waiting.poll(25):
                data = os.read(self._events, 2**16)
                self._ended = not data
                self._partial += data
                if b"\n" in data:
                    *lines, self._partial = self._partial.split(b"\n")
                    self._lines.extend(map(bytes, lines))
        return Event.model_validate_json(self._lines.popleft())
