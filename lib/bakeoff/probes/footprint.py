"""What an SDK sends and takes: with its defaults, with a vendor's preset, and as our triage sets it up."""

import itertools
import statistics
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

import psutil

from bakeoff.core.exchanges import Exchange
from bakeoff.core.sdk import Sdk, Task
from bakeoff.core.steps import Report, Say, Shell, Step
from bakeoff.core.task import schema
from bakeoff.engine.trace import Undecided
from bakeoff.isolation.confine import Enclosure
from bakeoff.isolation.session import Session
from bakeoff.lab.answers import surveyed
from bakeoff.lab.lab import Lab, once, open_lab
from bakeoff.probes.behind import behind

Measured = Iterator[dict[str, Any]]

_REPORT = {"category": "flaky", "failing_tests": [], "suspect_commit": "unknown", "evidence": "", "next_step": ""}
_COMMANDS = 5


@contextmanager
def _lab(sdk: Sdk, name: str) -> Iterator[Lab]:
    """The SDK's surveys give each set-up but the triage's, which is the very recipe that a triage runs."""
    setups = surveyed(sdk)
    default = setups.get("quickstart", setups["default"])
    chosen = {"default": default, "triage": default.but("our triage", sandboxed=True)}
    with open_lab(sdk, chosen.get(name) or setups[name]) as lab:
        if name == "triage":
            confinement = Enclosure(lab.workspace, lab.repo, sdk.credentials, caches=False).confinement()
            task = Task("triage", lab.repo, lab.workspace.inputs, "ls", schema(), confinement=confinement, free=True)
            lab.recipe = sdk.triage(task)
        yield lab


def _labs(sdk: Sdk, *more: str) -> Iterator[tuple[str, AbstractContextManager[Lab]]]:
    names = ["default", "preset", "triage", *more]
    has = {"default", *surveyed(sdk), *(["triage"] if sdk.can_triage else [])}
    return ((name, _lab(sdk, name)) for name in names if name in has)


def _ending(name: str) -> Step:
    """The triage asks for a report, and an SDK that got none might ask again."""
    return Report(_REPORT) if name == "triage" else Say("Done.")


def request_size(sdk: Sdk) -> Measured:
    for name, opening in _labs(sdk):
        with suppress(Undecided), opening as lab:
            lab.write({"<workspace>/data.txt": "0123456789 abcdefghi\n" * 200})
            with lab.second_turn(*[Shell("cat data.txt")] * 3, _ending(name)) as (first, session, role):
                second = lab.ask(session, Shell("cat data.txt"), _ending(name), role=role).completed()
            rows = [
                {"bytes": len(request.body.encode()), "resumed": run is second}
                for run in (first, second)
                for request in run.requests
            ]
            figure = {"name": _named("sessions.request-size", name), "setup": lab.setup.label}
            yield figure | {"rows": rows, "ran": [behind(lab, first, second)]}


def overhead(sdk: Sdk) -> Measured:
    for name, opening in _labs(sdk, "trimmed"):
        with suppress(Undecided), opening as lab:
            run = lab.run(_ending(name)).completed()
            request, ran = run.requests[0], [behind(lab, run)]
            sizes = {"prompt": request.system_bytes, "tools": request.tool_bytes, "all": len(request.body.encode())}
            for part, size in sizes.items():
                rows = [{"options": lab.recipe.excerpt, "tools": request.tools}] if part == "tools" else []
                figure = {"name": f"cost.overhead.{name}.{part}", "setup": lab.setup.label}
                yield figure | {"value": size, "unit": "bytes", "rows": rows, "ran": ran}
                ran = []


def time_and_memory(sdk: Sdk) -> Measured:
    for name, opening in _labs(sdk):
        with suppress(Undecided), opening as lab:
            measured, ran = _timed(lab), [behind(lab)]
            for measure, value, unit in measured:
                figure = {"name": _named(f"streaming.{measure}", name), "setup": lab.setup.label}
                yield figure | {"value": value, "unit": unit, "ran": ran}
                ran = []


def _timed(lab: Lab) -> list[tuple[str, float, str]]:
    """Memory is read while the SDK waits for the reply that follows the commands."""
    released, memory = threading.Event(), []
    with lab.open() as session:

        def weigh() -> None:
            memory.append(_resident_bytes(session))
            released.set()

        waiting = once(lambda: lab.server and len(lab.server.requests) > _COMMANDS, weigh)
        run = lab.ask(session, *[Shell("ls")] * _COMMANDS, Say("Done.", pause=released), tick=waiting)
    if not memory or sum("calc.py" in result.text for result in run.requests[_COMMANDS].results) < _COMMANDS:
        raise Undecided("the commands did not run")
    times = [request.time for request in run.requests[: _COMMANDS + 1]]
    per_call = statistics.median(later - earlier for earlier, later in itertools.pairwise(times))
    arrivals = ", ".join(f"{time - session.opened:.3f}" for time in times)
    lab.steps.append(Exchange(label="Seconds from the start to each request", text=arrivals))
    lab.steps.append(Exchange(label="Resident bytes of the SDK's processes, at the last", text=f"{memory[0]:,}"))
    return [
        ("start-to-first-request", round(times[0] - session.opened, 3), "s"),
        ("time-per-tool-call", round(per_call, 3), "s"),
        # An SDK that runs inside our own Python has no process to weigh, which is not 0 MB.
        *([("peak-memory", round(memory[0] / 1e6), "MB")] if memory[0] else []),
    ]


def _resident_bytes(session: Session) -> int:
    """Of the processes that the SDK started, without our own Python."""
    size = 0
    for process in session.processes():
        with suppress(psutil.Error):
            size += 0 if process.pid == session.pid else process.memory_info().rss
    return size


def _named(figure: str, setup: str) -> str:
    """The default has the bare name, so that measuring again replaces a figure that was stored with no set-up."""
    return figure if setup == "default" else f"{figure}.{setup}"
