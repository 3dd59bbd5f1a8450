"""One run of a team's own program on a case. It sees the clone and its own files, and reaches only the gateway."""

import json
import os
import shlex
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path

from bakeoff.core.command import Command, copy_settings, filled_in
from bakeoff.core.cost import total
from bakeoff.core.events import Event, Result
from bakeoff.core.json_objects import objects_in
from bakeoff.core.record import Record
from bakeoff.core.sdk import DUMMY_KEY, Task, pick
from bakeoff.core.turn import Command as Ran
from bakeoff.core.turn import Turn
from bakeoff.isolation import launch, sandbox, toolchains
from bakeoff.isolation.command import run_command
from bakeoff.isolation.confine import OFFLINE
from bakeoff.isolation.gateway import Gateway
from bakeoff.isolation.no_route import no_route
from bakeoff.isolation.workspace import CERTIFICATES, passed_variables
from bakeoff.scripted.server import ScriptedServer
from bakeoff.triage import program_files
from bakeoff.triage.agent import AgentRunner
from bakeoff.triage.script.programs import ForAProgram
from bakeoff.triage.site import Site

_MOST_PRINTED = 1_000_000
_AS_JSON = "End your answer with the report as one JSON object, on lines of its own, that fits this JSON Schema:"
_NO_SHELL = (
    "the offline script works by commands, and the program offers its model no shell. For a baseline, sweep the "
    "same cases with a starter; to try the program, give --live"
)


def run_program(
    runner: AgentRunner, program: Command, site: Site, run_id: str, job: Task, prompt: str
) -> tuple[Record, Turn]:
    """Like `AgentRunner.run`. The events are read off the wire."""
    settings, turn, started = runner.settings, Turn(), time.monotonic()
    record = runner.blank(program, run_id, options=shlex.join(program.words), max_usd=job.limits.usd)
    bisects = settings.assignment.is_fix or not settings.assignment.own
    model = ForAProgram(settings.scripted, prompt, program.finish_with, needs_exit_codes=bisects)
    # An SDK gets the schema as an option. A program has only the prompt.
    prompt += f"\n{_AS_JSON} {json.dumps(job.schema)}\n" if job.schema else ""
    with runner.event_log(record) as store, nullcontext() if settings.live else ScriptedServer(model) as scripted:

        def emit(event: Event) -> None:
            turn.events.append(event)
            store(event)

        url = scripted.url if scripted else ""
        with Gateway(job.limits, settings.prices, runner.hide, emit, url, settings.allowed_hosts) as gateway:
            ran, printed = _run(runner, program, site, gateway, prompt)
        turn.model = _main_model(turn)
        turn.result = _ending(gateway, ran, printed, job)
        if model.lacked_a_shell:
            turn.result = Result(failure="harness", text=_NO_SHELL)
        emit(Event(kind="text", text=printed))
        emit(Event(kind="result", result=turn.result))
    record.seconds, record.cost_usd = round(time.monotonic() - started, 2), total(gateway.costs or [0.0])
    record.table_cost_usd, record.cost_source = record.cost_usd, None if record.cost_usd is None else "price-table"
    if gateway.refused:
        record.notes.append(f"Refused, since no --allowed-host names it: {', '.join(sorted(gateway.refused))}.")
    record.notes += (f"Refused: {why}." for why in sorted(gateway.turned_away)[:10])
    if not gateway.costs:
        record.notes.append("It got no response from a model.")
    return runner.concluded(record, turn, gateway.meter, job, site.case.log), turn


def _main_model(turn: Turn) -> str | None:
    """The first response may be another model's, as for a title."""
    tokens = Counter[str | None]()
    for event in turn.of("usage"):
        tokens[event.model] += event.usage.total if event.usage else 0
    return max(tokens, key=tokens.__getitem__, default=None)


def _run(runner: AgentRunner, program: Command, site: Site, gateway: Gateway, prompt: str) -> tuple[Ran, str]:
    """How it ended, with its errors, and what it printed."""
    space, case = site.workspace, site.case
    names = {**runner.settings.assignment.material(case, program.named), "repo": space.repo}
    names |= {"log": space.inputs / "ci.log", "prompt": runner.hide(prompt), "url": gateway.url, "key": DUMMY_KEY}
    variables = launch.model_variables(gateway.url, space.home) | launch.toolchain_variables(program.words, space.tmp)
    variables |= (certificates := pick(os.environ, *CERTIFICATES) if gateway.allowed else {})
    if program.home:
        copy_settings(program.home, space.home, names)
    # Its HOME is the tests', where the set-up command may have left a link, so that copy is made in the sandbox.
    copied = f"cp -RT {shlex.quote(str(space.home))} ~; " * bool(program.home)
    # The file that sets the tests' variables also unsets the keys and the proxy, so ours come after it.
    settings = " ".join(shlex.quote(f"{name}={value}") for name, value in variables.items())
    printed = space.root / "printed"
    printed.touch()
    online = f"unset {' '.join(OFFLINE)}; " if gateway.allowed else ""
    # An agent may run each command in a login shell, whose /etc/profile sets another PATH.
    profile = """printf 'export PATH=%q\\n' "$PATH" >>~/.profile"""
    # A job that commits has given git a name.
    name = """printf '[user]\\nname = ci\\nemail = ci@example.invalid\\n' >>~/.gitconfig"""
    start = f'. "$0"; export {settings}; {copied}{profile}; {name}; {online}'
    start += f'exec "$@" </dev/null >{shlex.quote(str(printed))}'
    words = [filled_in(word, names) for word in launch.in_its_project(program.words)]
    command = ["bash", "-c", start, str(site.confinement.startup), *words]
    with no_route([gateway.port], space.root, []) as hand_out:
        fence = sandbox.around_a_program(
            space.root, (), _mounts(program, site, printed, certificates.values()), shown="/usr"
        )
        passed, seconds = passed_variables(runner.settings.env), runner.settings.limits.seconds
        words = [*fence, *hand_out, *command]
        ran = run_command(words, space, passed, seconds, lambda _: bool(gateway.stopped or gateway.unreachable))
    with printed.open(encoding="utf-8", errors="replace") as file:
        return ran, file.read(_MOST_PRINTED)


def _mounts(program: Command, site: Site, printed: Path, certificates: Iterable[str]) -> list[sandbox.Mount]:
    """It may run the repository's code bare, so it sees no more of the machine than that code may."""
    space, seen, first = site.workspace, site.confinement, Path(program.words[0])
    runner = [first.resolve(), *toolchains.installation(first.parent.parent)]
    readable = [*map(Path, seen.readable), *toolchains.readable(runner, toolchains.homes())]
    readable += [*program.folders, *program.files, *program.packages, *map(Path, certificates)]
    # It may be a link, and nothing can be mounted on one.
    readable += [] if any(first.is_relative_to(path) for path in readable) else [first]
    writable = [*seen.writable, space.home, space.tmp, printed]
    closed = (*map(Path, seen.hidden), *program_files.hidden(program))
    hidden = [path for path in dict.fromkeys(closed) if path not in program.folders]
    mounts: list[sandbox.Mount] = [
        ("--ro-bind-try", str(path), str(path)) for path in dict.fromkeys([*readable, space.root])
    ]
    mounts += [("--bind", str(path), str(path)) for path in writable]
    # Not /dev/null, which can't be read from there: git would fail on a hidden /etc/gitconfig.
    (empty := space.root / "empty").touch()
    mounts += [("--tmpfs", str(path)) if path.is_dir() else ("--ro-bind", str(empty), str(path)) for path in hidden]
    return sorted([*mounts, *launch.mounts(space.root)], key=lambda mount: len(Path(mount[-1]).parts))


def _ending(gateway: Gateway, ran: Ran, printed: str, job: Task) -> Result:
    if gateway.stopped:
        return gateway.stopped
    if gateway.unreachable:
        return Result(failure="harness", text=gateway.unreachable)
    if ran.exit_code is None:
        late = f"no result within {job.limits.seconds:g} seconds"
        if gateway.held_back < 1:
            return Result(failure="limit", text=late)
        cure = "raise --max-usd or --timeout, or have each request limit its output"
        return Result(failure="harness", text=f"{late}, with requests held back to keep within the cap: {cure}")
    if failure := gateway.failure(exited_well=not ran.exit_code):
        return failure
    if ran.exit_code:
        said = f"the program exited with {ran.exit_code}: {ran.output.strip()[-400:]}"
        return Result(failure="schema" if gateway.costs else "harness", text=said)
    # A program may print other things first.
    report = [None, *objects_in(printed, after=r"\A\s*+|^")][-1]
    return Result(status="exited with 0", says_success=True, text=printed, report=report)
