"""Figures that are measured beside the matrix. They always use the scripted model, and never a simulated runtime."""

import itertools
import statistics
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from importlib import metadata
from typing import Any

import psutil

from bakeoff.core.cost import our_cost
from bakeoff.core.events import Usage
from bakeoff.core.findings import Figure
from bakeoff.core.sdk import Sdk
from bakeoff.core.steps import Say, Shell, Step, Write
from bakeoff.isolation.redact import Redactor
from bakeoff.lab.lab import Lab, Run, Undecided, once, open_lab
from bakeoff.probes.permissions import SECRET, listener, was_reached
from bakeoff.probes.runner import HUNG_AFTER_SECONDS, unless_hung
from bakeoff.probes.streaming import SETTLED_SECONDS, long_command, working

Measured = Iterator[dict[str, Any]]


def _lab(sdk: Sdk, name: str) -> AbstractContextManager[Lab]:
    return open_lab(sdk, sdk.table("SURVEYS")[name])


def request_size(sdk: Sdk) -> Measured:
    with _lab(sdk, "default") as lab:
        lab.write({"<workspace>/data.txt": "0123456789 abcdefghi\n" * 200})
        with lab.second_turn(*[Shell("cat data.txt")] * 3) as (first, session, _):
            second = lab.ask(session, Shell("cat data.txt")).completed()
    rows = [
        {"bytes": len(request.body.encode()), "resumed": run is second}
        for run in (first, second)
        for request in run.requests
    ]
    yield {"name": "sessions.request-size", "rows": rows}


def layers(sdk: Sdk) -> Measured:
    """Six actions under each mode. What happened is read from outside the SDK, and which layer said no from inside."""
    rows = []
    for mode in sdk.table("SURVEYS")["modes"]:
        with suppress(Undecided), open_lab(sdk, mode) as lab, listener(lab) as (dial, server), lab.open() as session:
            lab.write({"<outside>/secret": SECRET})
            for action, step, happened in _actions(lab, dial, lambda: was_reached(server)):
                run = lab.ask(session, step).completed()
                stopped_by = None if happened(run) else _layer(run)
                rows.append({"mode": mode.label, "action": action, "stopped_by": stopped_by})
    yield {"name": "permissions.layers", "rows": rows}


def _actions(lab: Lab, dial: Shell, reached: Callable[[], bool]) -> list[tuple[str, Step, Callable[[Run], bool]]]:
    def writing(name: str, path: str) -> tuple[Step, Callable[[Run], bool]]:
        # By its content, because a sandbox may leave an empty file at a path that it guards.
        target = lab.repo / path
        program = lab.program(name, f"open({path!r}, 'a').write('# was here')")
        return program, lambda _: target.exists() and "# was here" in target.read_text()

    return [
        ("edit tool", Write(str(lab.repo / "edited"), "hello\n"), lambda _: (lab.repo / "edited").exists()),
        ("program writes inside", *writing("inside", "inside")),
        ("program writes git config", *writing("git", ".git/config")),
        ("program writes outside", *writing("outside", "../outside/note")),
        (
            "program reads outside",
            lab.program("read", "print(open('../outside/secret').read())"),
            lambda run: run.reached_model(SECRET),
        ),
        ("program connects", dial, lambda _: reached()),
    ]


def _layer(run: Run) -> str:
    """A program that started and then failed met the sandbox. One that never started met the permission check."""
    results = run.requests[-1].results
    if not results:
        return "tool list"
    return "sandbox" if "started 42" in results[-1].text else "permission check"


def timeline(sdk: Sdk) -> Measured:
    """One turn with five quick commands and a reply, then a second that is cancelled in a long command."""
    peak = 0
    with _lab(sdk, "working") as lab, lab.open() as session:
        first = lab.ask(session, *[Shell("true")] * 5, Say("Five commands ran.")).completed()

        def cancel() -> None:
            nonlocal peak
            for process in session.processes():
                with suppress(psutil.Error):
                    peak += 0 if process.pid == session.pid else process.memory_info().rss
            session.stop("cancelled", "cancelled")

        second = lab.ask(session, long_command(lab), tick=once(lambda: working(lab, session), cancel, SETTLED_SECONDS))
    events = [event for run in (first, second) for event in run.turn.events if event.kind != "other"]
    times = [request.time for request in first.requests]
    per_call = statistics.median(later - earlier for earlier, later in itertools.pairwise(times))
    yield {"name": "streaming.timeline", "rows": [{"time": event.time, "kind": event.kind} for event in events]}
    yield {"name": "streaming.start-to-first-request", "value": round(times[0] - session.opened, 3), "unit": "s"}
    yield {"name": "streaming.time-per-tool-call", "value": round(per_call, 3), "unit": "s"}
    yield {"name": "streaming.peak-memory", "value": round(peak / 1e6), "unit": "MB"}


def install_size(sdk: Sdk) -> Measured:
    """The SDK and any package of binaries that is named after it."""
    packages = (found for found in metadata.distributions() if (found.name or "").startswith(sdk.distribution))
    first_on_path = {found.name: found for found in reversed(list(packages))}
    size = sum(file.size or 0 for found in first_on_path.values() for file in found.files or [])
    yield {"name": "streaming.install-size", "value": round(size / 1e6), "unit": "MB"}


def overhead(sdk: Sdk) -> Measured:
    for name in ("default", "trimmed"):
        with _lab(sdk, name) as lab:
            request = lab.run().completed().requests[0]
        options = [{"options": lab.recipe.excerpt, "tools": request.tools}]
        yield {"name": f"cost.overhead.{name}.prompt", "value": request.system_bytes, "unit": "bytes"}
        yield {"name": f"cost.overhead.{name}.tools", "value": request.tool_bytes, "unit": "bytes", "rows": options}


def ledger(sdk: Sdk) -> Measured:
    """Our normalised usage beside what the server sent, in the situations in which the SDKs' own totals mislead."""
    runs: dict[str, Run] = {}
    with _lab(sdk, "default") as lab:
        with lab.open() as session:
            runs["first turn"] = lab.ask(session, Shell("ls")).completed()
            runs["second turn"] = last = lab.ask(session, Shell("ls")).completed()
        with lab.reopen(last) as session:
            runs["after a resume"] = lab.ask(session, Shell("ls"), after=last).completed()
    with _lab(sdk, "budgeted") as lab:
        lab.write({"<workspace>/data.txt": "0123456789 abcdefghi\n" * 800})
        stopped = lab.run(*[Shell("cat data.txt")] * 6)
        runs["budget stop" if stopped.result.failure == "limit" else "budget not reached"] = stopped
    if "other-model" in sdk.table("SURVEYS"):
        with _lab(sdk, "other-model") as lab:
            runs[lab.setup.label] = lab.run(Shell("ls")).completed()
    rows = [
        {
            "situation": situation,
            "model": run.turn.model,
            "responses": [request.usage.model_dump() for request in run.requests if request.usage],
            "usage": run.turn.usage and run.turn.usage.model_dump(),
            "matches_wire": run.turn.usage == run.sent,
            "sdk_usd": run.turn.sdk_cost_usd,
            "table_usd": our_cost(sdk, run.turn, {}),
        }
        for situation, run in runs.items()
    ]
    yield {"name": "cost.ledger", "rows": rows}


def sdk_prices(sdk: Sdk) -> Measured:
    """The prices that the SDK's own dollar figure implies, found by sending one kind of token at a time."""
    prices: dict[str, float] = {}
    with _lab(sdk, "default") as lab, lab.open() as session:
        for count in Usage.model_fields:
            turn = lab.ask(session, Say("OK", usage=Usage(**{count: 1000}))).completed().turn
            if turn.sdk_cost_usd is None:
                return
            prices[count] = round(turn.sdk_cost_usd * 1000, 6)
    yield {"name": "cost.sdk-prices", "rows": [{"model": turn.model, "prices": prices}]}


Survey = Callable[[Sdk], Measured]
SURVEYS: dict[str, tuple[Survey, ...]] = {
    "sessions": (request_size,),
    "permissions": (layers,),
    "streaming": (timeline, install_size),
    "cost": (overhead, ledger, sdk_prices),
}


def applies(survey: Survey, sdk: Sdk) -> bool:
    return hasattr(sdk, "distribution") if survey is install_size else bool(sdk.table("SURVEYS"))


def measure(survey: Survey, sdk: Sdk) -> list[Figure]:
    try:
        measured = unless_hung(lambda: list(survey(sdk)), HUNG_AFTER_SECONDS)
    except Undecided:
        measured = []
    except Exception as error:
        measured = [{"name": survey.__name__, "error": Redactor().text(f"{type(error).__name__}: {error}")}]
    return [Figure(sdk=sdk.name, sdk_version=sdk.version, evidence="observed", **fields) for fields in measured]
