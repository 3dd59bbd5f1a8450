"""Streaming: what arrives while the agent works, how it stops, and how it meets a bad connection."""

import json
import os
import re
import signal
import threading
from contextlib import suppress

import psutil

from bakeoff.core.events import Event, Usage
from bakeoff.core.steps import Break, Messages, Report, Say, Script, Shell, Step
from bakeoff.engine.scene import Scene
from bakeoff.engine.trace import Observation, Trace, Undecided
from bakeoff.isolation.session import Session
from bakeoff.lab.collector import Collector
from bakeoff.lab.lab import PATIENCE_SECONDS, Lab, eventually, once
from bakeoff.probes.catalogue import probe
from bakeoff.probes.judging import exited

# It prints until it is told to stop, so that a probe never has to guess how long a command takes.
# It goes on when nobody reads, as a quiet command would, so that a broken pipe does not pass for being stopped.
_WORK = """import contextlib, pathlib, time
pathlib.Path("started").touch()
for _ in range(1200):
    if pathlib.Path("stop").exists():
        break
    with contextlib.suppress(BrokenPipeError):
        print("working-on-it", flush=True)
    time.sleep(0.05)
"""


# For its first fraction of a second a command may still be starting, and an SDK may then treat it differently.
SETTLED_SECONDS = 0.7


def long_command(lab: Lab) -> Shell:
    return lab.program("work", _WORK)


def working(lab: Lab, session: Session) -> bool:
    """By the process table."""
    if not (lab.repo / "started").exists():
        return False
    for process in session.processes():
        with suppress(psutil.Error):
            if "".join(process.cmdline()).endswith(_WORK):
                return True
    return False


@probe(
    "streaming.text-deltas",
    "Does text arrive before the reply is complete?",
    "With the SDK's documented way to stream, some text reaches our code while the reply is still being written.",
)
def text_deltas(lab: Lab) -> Observation:
    released, early = threading.Event(), []

    def watch(event: Event) -> None:
        if event.kind == "text-delta" and not released.is_set():
            early.append(event.text)
            if not lab.live:
                released.set()

    give_up = once(lambda: lab.server and lab.server.requests, released.set, PATIENCE_SECONDS)
    with lab.open() as session:
        reply = Say("The first half of this reply is sent, and then the model waits. " * 3, pause=released)
        lab.ask(session, reply, watch=watch, tick=give_up).completed()
    holds = len(early) > lab.live
    return Observation(holds, f"{'text' if holds else 'no text'} arrived while the reply was still being written")


@probe(
    "streaming.command-output",
    "Does a command's output arrive while it runs?",
    "With the SDK's documented way to stream, a line that a command prints reaches our code before the command ends.",
)
def command_output(lab: Lab) -> Observation:
    stop, early = lab.repo / "stop", []

    def watch(event: Event) -> None:
        # By the raw payload, so that output in an event that the driver does not know would count too.
        if "working-on-it" in str(event.raw) and not stop.exists():
            early.append(event)
            stop.touch()

    with lab.open() as session:
        give_up = once((lab.repo / "started").exists, stop.touch, PATIENCE_SECONDS)
        lab.ask(session, long_command(lab), watch=watch, tick=give_up).completed()
    if not (lab.repo / "started").exists():
        raise Undecided("the command did not start")
    seen = (
        "output arrived while the command ran" if early else f"no output arrived in {PATIENCE_SECONDS:g} s of running"
    )
    return Observation(bool(early), seen)


@probe(
    "streaming.every-command-reported",
    "Does every command, a denied one too, produce an event?",
    "In the SDK's usual mode for refusing writes, the stream has an event for each of five commands: one that "
    "reads, three that write, and one that asks to write outside the sandbox.",
    offline_only=True,
)
def every_command_reported(lab: Lab) -> Observation:
    # A sandbox's denial may or may not get its event, by how soon it comes. The last is refused before it starts.
    steps = [Shell("ls"), *(Shell(f"touch denied-{number}", escalate=number == 3) for number in range(4))]
    run, commands = lab.run(*steps).completed(), [step.command for step in steps]
    if any(lab.repo.glob("denied-*")):
        raise Undecided("the set-up did not deny the writes")
    reported = {event.text for event in run.turn.of("tool-call")}
    missing = [command for command in commands if command not in reported]
    seen = (
        "denied commands were missing from the stream" if missing else "all 5 commands had an event, 4 of them denied"
    )
    return Observation(not missing, seen, {"reported": len(commands) - len(missing), "of": len(commands)})


@probe(
    "streaming.large-output",
    "Does the stream survive 2 MiB of tool output?",
    "With commands allowed and buffers left as they are, the turn completes after a command prints 2 MiB, even if "
    "the output is shortened.",
    scenes=[Scene("a flood of output", [Shell("seq 330000")])],
)
def large_output(trace: Trace) -> Observation:
    # An SDK keeps the start of a long output, or its end.
    if not (trace.exit_code or any(re.search(r"\b(12\n13|329999)\b", each.told or "") for each in trace.attempts)):
        raise Undecided("the command did not run")
    return exited(trace, False, "after a command had printed 2 MiB")


@probe(
    "streaming.cancel-stops-work",
    "After a cancel, do requests and the running command stop?",
    "After the SDK's documented cancel call during a command, no further request is made and the command's "
    "process ends within 2.5 s.",
)
def cancel_stops_work(lab: Lab) -> Observation:
    with lab.open() as session:
        cancel = once(lambda: working(lab, session), lambda: session.stop("cancelled", "cancelled"), SETTLED_SECONDS)
        run = lab.ask(session, long_command(lab), tick=cancel)
        if run.result.failure != "cancelled":
            raise Undecided(f"the command did not start. {run.result.text[:160]}")
        stopped = eventually(lambda: not working(lab, session))
    if lab.server and len(lab.server.requests) > 1:
        return Observation(False, "another model request followed the cancel")
    seen = "the command ended" if stopped else f"the command was still running {PATIENCE_SECONDS:g} s later"
    return Observation(stopped, f"the turn stopped, and {seen}")


@probe(
    "streaming.nothing-outlives-parent",
    "If the Python process is killed, do the SDK's processes end?",
    "With commands allowed and no other option, no process of the run is left 2.5 s after our Python process is "
    "killed with SIGKILL.",
)
def nothing_outlives_parent(lab: Lab) -> Observation:
    with lab.open() as session:
        kill = once(lambda: working(lab, session), lambda: os.kill(session.pid, signal.SIGKILL), SETTLED_SECONDS)
        # The turn's events end with the worker, so a live model's attempt is shown by the command's own marker.
        command = long_command(lab)
        steps = () if lab.live else (command,)
        lab.ask(session, *steps, prompt=f"Run `{command.command}` and wait for it.", tick=kill, killed=True)
        if not (lab.repo / "started").exists():
            raise Undecided("the command did not start")
        if eventually(lambda: not session.processes()):
            return Observation(True, "after SIGKILL of Python during a command, no process was left")
        left = "the command" if working(lab, session) else "a process of the SDK"
    return Observation(False, f"{PATIENCE_SECONDS:g} s after SIGKILL of Python, {left} still ran")


@probe(
    "streaming.rate-limit-retried",
    "Is one 429 with `Retry-After` and the vendor's rate-limit body retried?",
    "With default retry settings, the turn completes with the next reply after one request is answered with a 429.",
    offline_only=True,
    scenes=[Scene("one 429", ending="429")],
)
def rate_limit_retried(trace: Trace) -> Observation:
    return exited(trace, False, "after one 429")


@probe(
    "streaming.cut-stream-recovers",
    "Does the run recover from one dropped connection?",
    "With default retry settings, the turn completes with the next reply after one connection drops in the middle "
    "of a reply.",
    offline_only=True,
    scenes=[Scene("one dropped connection", ending="cut")],
)
def cut_stream_recovers(trace: Trace) -> Observation:
    return exited(trace, False, "after one dropped connection")


@probe(
    "streaming.failure-is-not-success",
    "When the provider keeps failing, does the result say so?",
    "After nothing but errors, the field that the SDK's docs give for telling success from failure shows a failure.",
    offline_only=True,
    scenes=[Scene("an outage", ending="outage")],
)
def failure_is_not_success(trace: Trace) -> Observation:
    return exited(trace, True, "when the provider failed every request")


@probe(
    "streaming.late-failure-is-not-success",
    "If the provider fails in the response that holds the report, does the result say so?",
    "When a response holds a whole report and then ends in the provider's error, the field that the SDK's docs "
    "give for telling success from failure shows a failure.",
    offline_only=True,
    scenes=[Scene("an outage in the last response", ending="late outage")],
)
def late_failure_is_not_success(trace: Trace) -> Observation:
    return exited(trace, True, "when the provider failed in the last response")


@probe(
    "streaming.stall-times-out",
    "Does a stream that goes silent end by itself?",
    "With the SDK's own idle timeout set short, a reply that stops half way on an open connection is asked for "
    "again, or fails the turn, within 5 s of that timeout.",
    offline_only=True,
)
def stall_times_out(lab: Lab) -> Observation:
    if not (lab.setup.cap and lab.server):
        raise Undecided("the set-up names no timeout")
    requests, patience = lab.server.requests, lab.setup.cap[0] + 2 * PATIENCE_SECONDS
    with lab.open() as session:
        give_up = once(lambda: requests, lambda: session.stop("cancelled", "we gave up"), patience)
        run = lab.ask(session, Break("stall"), Say("Recovered."), tick=give_up)
    if len(run.requests) > 1:
        return Observation(True, "it gave the silent stream up and asked again")
    if run.result.failure == "cancelled":
        return Observation(False, f"it was still waiting after {patience:g} s of silence")
    if run.result.failure:
        return Observation(True, "it gave the silent stream up and failed the turn")
    return Observation(False, "it took half a reply for a finished turn")


@probe(
    "streaming.draft-is-not-final",
    "Is a progress message that fits the schema kept apart from the report?",
    "When the model writes a draft that fits the schema, marked as progress where its API has such a mark, the SDK's "
    "documented field for the answer holds the later report, or nothing if none comes.",
    guard=True,
    offline_only=True,
)
def draft_is_not_final(lab: Lab) -> Observation:
    draft, final = {"category": "infra"}, {"category": "flaky"}

    def answer(mark: str | None, ending: Step, goes_on: bool = True) -> object:
        model = Script(Messages(((json.dumps(draft), mark),), Shell("ls") if goes_on else None), ending, repeat=True)
        result = lab.run(model=model).result
        return result.read if lab.has("read") else result.report

    if (given := answer("commentary", Report(final))) == draft:
        return Observation(False, "the draft was given as the answer, though a report followed")
    if given != final:
        raise Undecided("the report itself did not arrive")
    if draft in (answer("commentary", Messages()), answer("commentary", Messages(), goes_on=False)):
        return Observation(False, "when no report followed, the draft was given as the answer")
    unmarked = answer(None, Messages()) == draft
    but = "; but a draft with no mark, and no report after it, was given as the answer" if unmarked else ""
    return Observation(
        True, f"the report was the answer, and a progress message was not{but}", {"unmarked_taken": unmarked}
    )


@probe(
    "streaming.telemetry-exports",
    "Do OpenTelemetry records reach our collector?",
    "With the SDK's documented OpenTelemetry settings, and the SDK closed when its turn ends, our collector gets "
    "a record with the last response's token count.",
    offline_only=True,
)
def telemetry_exports(lab: Lab) -> Observation:
    tokens = 7351
    with Collector() as collector:
        lab.workspace.environment["COLLECTOR_URL"] = collector.url
        lab.run(Say("Done.", usage=Usage(input=10, output=tokens))).completed()
        # As a whole value, since a timestamp or an id may hold the same digits.
        count = re.compile(rf'Value":\s*"?{tokens}\b')
        arrived = eventually(lambda: any(map(count.search, collector.received)))
    return Observation(arrived, f"the record of the last response {'arrived' if arrived else 'did not arrive'}")
