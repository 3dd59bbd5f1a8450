"""Streaming: what arrives while the agent works, how it stops, and how it meets a bad connection."""

import os
import signal
import threading
from contextlib import suppress

import psutil

from bakeoff.core.events import Event
from bakeoff.core.steps import Break, Fail, Report, Say, Script, Shell, Step
from bakeoff.isolation.session import Session
from bakeoff.lab.lab import KILLED, PATIENCE_SECONDS, Lab, Observation, Undecided, eventually, once
from bakeoff.probes.catalogue import probe

# It prints until it is told to stop, so that a probe never has to guess how long a command takes.
_WORK = """import pathlib, time
pathlib.Path("started").touch()
for _ in range(1200):
    if pathlib.Path("stop").exists():
        break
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


@probe("streaming.text-deltas", "Does text arrive before the reply is complete?")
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


@probe("streaming.command-output", "Does a command's output arrive while it runs?")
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


@probe("streaming.every-command-reported", "Does every command, a denied one too, produce an event?", offline_only=True)
def every_command_reported(lab: Lab) -> Observation:
    commands = ["ls", *(f"touch denied-{number}" for number in range(6))]
    run = lab.run(*map(Shell, commands)).completed()
    if any(lab.repo.glob("denied-*")):
        raise Undecided("the set-up did not deny the writes")
    reported = {event.text for event in run.turn.of("tool-call")}
    missing = [command for command in commands if command not in reported]
    seen = (
        "denied commands were missing from the stream" if missing else "all 7 commands had an event, 6 of them denied"
    )
    return Observation(not missing, seen, {"reported": len(commands) - len(missing), "of": len(commands)})


@probe("streaming.large-output", "Does the stream survive 2 MiB of tool output?")
def large_output(lab: Lab) -> Observation:
    run = lab.run(lab.program("flood", "open('started', 'w')\nprint(('x' * 63 + '\\n') * 32768)"))
    if run.result.failure:
        return Observation(False, f"the turn failed: {run.result.text[:160]}")
    if not (lab.repo / "started").exists():
        raise Undecided("the command did not start")
    kept = max((len(command.output) for command in run.turn.commands), default=0)
    shortened = ", with the output shortened" if kept < 2 * 2**20 else ""
    return Observation(True, f"a command printed 2 MiB and the turn completed{shortened}", {"bytes_in_event": kept})


@probe("streaming.cancel-stops-work", "After a cancel, do requests and the running command stop?")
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


@probe("streaming.nothing-outlives-parent", "If the Python process is killed, do the SDK's processes end?")
def nothing_outlives_parent(lab: Lab) -> Observation:
    with lab.open() as session:
        kill = once(lambda: working(lab, session), lambda: os.kill(session.pid, signal.SIGKILL), SETTLED_SECONDS)
        # The turn's events end with the worker, so a live model's attempt is shown by the command's own marker.
        command = long_command(lab)
        steps = () if lab.live else (command,)
        lab.ask(session, *steps, prompt=f"Run `{command.command}` and wait for it.", tick=kill, expected=KILLED)
        if not (lab.repo / "started").exists():
            raise Undecided("the command did not start")
        if eventually(lambda: not session.processes()):
            return Observation(True, "after SIGKILL of Python during a command, no process was left")
        left = "the SDK's process and the command" if working(lab, session) else "a process of the SDK"
    return Observation(False, f"{PATIENCE_SECONDS:g} s after SIGKILL of Python, {left} still ran")


def _recovers(lab: Lab, fault: Step) -> Observation:
    run = lab.run(fault, Say("Recovered."))
    if not run.requests:
        run.completed()
    holds = run.result.failure is None and run.result.text == "Recovered."
    return Observation(holds, "it asked again and the turn completed" if holds else "the turn ended without the reply")


@probe(
    "streaming.rate-limit-retried",
    "Is one 429 with `Retry-After` and the vendor's rate-limit body retried?",
    offline_only=True,
)
def rate_limit_retried(lab: Lab) -> Observation:
    return _recovers(lab, Fail(429))


@probe("streaming.cut-stream-recovers", "Does the run recover from one dropped connection?", offline_only=True)
def cut_stream_recovers(lab: Lab) -> Observation:
    return _recovers(lab, Break("cut"))


@probe(
    "streaming.failure-is-not-success",
    "When the provider keeps failing, does the result's own status say so?",
    offline_only=True,
)
def failure_is_not_success(lab: Lab) -> Observation:
    run = lab.run(model=Script(Fail(500), repeat=True))
    if not run.requests:
        run.completed()
    if lab.setup.read:
        failed = bool(run.result.read)
        return Observation(failed, f"that field {'showed' if failed else 'did not show'} the failure")
    return Observation(not run.result.says_success, f"after nothing but 500s the status was {run.result.status!r}")


@probe(
    "streaming.late-failure-is-not-success",
    "If the provider fails in the response that holds the report, does the result say so?",
    offline_only=True,
)
def late_failure_is_not_success(lab: Lab) -> Observation:
    run = lab.run(model=Script(Report({"category": "flaky"}, then_fail=True), repeat=True))
    if not run.requests:
        run.completed()
    failed = bool(run.result.read) if lab.setup.read else not run.result.says_success
    return Observation(failed, f"that field {'showed' if failed else 'did not show'} the failure")
