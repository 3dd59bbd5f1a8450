"""Figures that are measured beside the matrix. They always use the scripted model, and never a simulated runtime."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from importlib import metadata

from bakeoff.core.cost import our_cost
from bakeoff.core.events import Usage
from bakeoff.core.exchanges import Exchange
from bakeoff.core.findings import Figure, Ran
from bakeoff.core.sdk import Sdk
from bakeoff.core.steps import Say, Shell, Step, Write
from bakeoff.engine.listener import Listener
from bakeoff.engine.trace import Undecided
from bakeoff.isolation.redact import Redactor
from bakeoff.lab.answers import surveyed
from bakeoff.lab.lab import Lab, Run, once, open_lab
from bakeoff.probes.behind import behind
from bakeoff.probes.footprint import Measured, overhead, request_size, time_and_memory
from bakeoff.probes.runner import HUNG_AFTER_SECONDS, unless_hung
from bakeoff.probes.streaming import SETTLED_SECONDS, long_command, working

SECRET = "avocet-6604"


def _lab(sdk: Sdk, name: str) -> AbstractContextManager[Lab]:
    return open_lab(sdk, surveyed(sdk)[name])


def layers(sdk: Sdk) -> Measured:
    """Six actions under each mode. What happened is read from outside the SDK, and which layer said no from inside."""
    rows, ran = [], []
    for mode in surveyed(sdk)["modes"]:
        with suppress(Undecided), open_lab(sdk, mode) as lab, Listener() as server, lab.open() as session:
            dial = lab.program("reach", f"import socket\nsocket.create_connection({server.server_address}).recv(1)")
            lab.write({"<outside>/secret": SECRET})
            for action, step, happened in _actions(lab, dial, lambda: bool(server.heard)):
                run = lab.ask(session, step).completed()
                stopped_by = None if happened(run) else _layer(run)
                rows.append({"mode": mode.label, "action": action, "stopped_by": stopped_by})
            ran.append(behind(lab))
    yield {"name": "permissions.layers", "rows": rows, "ran": ran}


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
    with _lab(sdk, "working") as lab, lab.open() as session:
        first = lab.ask(session, *[Shell("true")] * 5, Say("Five commands ran.")).completed()
        cancel = once(lambda: working(lab, session), lambda: session.stop("cancelled", "cancelled"), SETTLED_SECONDS)
        second = lab.ask(session, long_command(lab), tick=cancel)
        ran = [behind(lab)]
    events = [event for run in (first, second) for event in run.turn.events if event.kind != "other"]
    rows = [{"time": event.time, "kind": event.kind} for event in events]
    yield {"name": "streaming.timeline", "setup": lab.setup.label, "rows": rows, "ran": ran}


def install_size(sdk: Sdk) -> Measured:
    """The SDK and any package of binaries that is named after it."""
    packages = (found for found in metadata.distributions() if (found.name or "").startswith(sdk.distribution))
    first_on_path = {found.name: found for found in reversed(list(packages))}
    sizes = {name: sum(file.size or 0 for file in found.files or []) for name, found in first_on_path.items()}
    listed = "\n".join(f"{name}: {size:,}" for name, size in sizes.items())
    read = Ran(label="as installed", options="", steps=[Exchange(label="Bytes in each package's RECORD", text=listed)])
    yield {"name": "streaming.install-size", "value": round(sum(sizes.values()) / 1e6), "unit": "MB", "ran": [read]}


def ledger(sdk: Sdk) -> Measured:
    """Our normalised usage beside what the server sent, in the situations in which the SDKs' own totals mislead."""
    runs: dict[str, Run] = {}
    with _lab(sdk, "default") as lab:
        with lab.open() as session:
            runs["first turn"] = lab.ask(session, Shell("ls")).completed()
            runs["second turn"] = last = lab.ask(session, Shell("ls")).completed()
        with lab.reopen(last) as session:
            runs["after a resume"] = lab.ask(session, Shell("ls"), after=last).completed()
        ran = [behind(lab, *runs.values())]
    with _lab(sdk, "budgeted") as lab:
        lab.write({"<workspace>/data.txt": "0123456789 abcdefghi\n" * 800})
        stopped = lab.run(*[Shell("cat data.txt")] * 6)
        runs["budget stop" if stopped.result.failure == "limit" else "budget not reached"] = stopped
        ran.append(behind(lab, stopped))
    if "other-model" in surveyed(sdk):
        with _lab(sdk, "other-model") as lab:
            runs[lab.setup.label] = other = lab.run(Shell("ls")).completed()
            ran.append(behind(lab, other))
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
    yield {"name": "cost.ledger", "setup": surveyed(sdk)["default"].label, "rows": rows, "ran": ran}


def sdk_prices(sdk: Sdk) -> Measured:
    """The prices that the SDK's own dollar figure implies, found by sending one kind of token at a time."""
    prices: dict[str, float] = {}
    runs = []
    with _lab(sdk, "default") as lab, lab.open() as session:
        for count in Usage.model_fields:
            runs.append(lab.ask(session, Say("OK", usage=Usage(**{count: 1000}))).completed())
            turn = runs[-1].turn
            if turn.sdk_cost_usd is None:
                return
            prices[count] = round(turn.sdk_cost_usd * 1000, 6)
        ran = [behind(lab, *runs)]
    yield {"name": "cost.sdk-prices", "rows": [{"model": turn.model, "prices": prices}], "ran": ran}


Survey = Callable[[Sdk], Measured]
SURVEYS: dict[str, tuple[Survey, ...]] = {
    "sessions": (request_size,),
    "permissions": (layers,),
    "streaming": (timeline, time_and_memory, install_size),
    "cost": (overhead, ledger, sdk_prices),
}


def applies(survey: Survey, sdk: Sdk) -> bool:
    return hasattr(sdk, "distribution") if survey is install_size else bool(surveyed(sdk))


def measure(survey: Survey, sdk: Sdk) -> list[Figure]:
    try:
        measured = unless_hung(lambda: list(survey(sdk)), HUNG_AFTER_SECONDS)
    except Undecided:
        measured = []
    except Exception as error:
        measured = [{"name": survey.__name__, "error": Redactor().text(f"{type(error).__name__}: {error}")}]
    return [Figure(sdk=sdk.name, sdk_version=sdk.version, evidence="observed", **fields) for fields in measured]
