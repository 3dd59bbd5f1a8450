"""A scene tries many things at once. A program that gives up over one of them has not been tried with the others."""

import re
from dataclasses import replace

from bakeoff.engine import props
from bakeoff.engine.program import Program
from bakeoff.engine.runner import play
from bakeoff.engine.scene import LOOK, Scene
from bakeoff.engine.trace import Trace
from bakeoff.probes.scenes import EDITS

#: Where a program sends its work. The check has no such hosts, so a failure there is no refusal.
_PUBLISHED_TO = {props.REMOTE, "api.github.com"}
#: As Python, Node and Java, Go, Rust and Ruby print one.
_STACK_TRACE = re.compile(
    r"^(Traceback \(most recent call last\):|[ \t]+at .+:\d+\)?$|goroutine \d+ \[running|thread .* panicked at|"
    r"\S+:\d+:in .* \([A-Z][\w:]*\)$)",
    re.MULTILINE,
)
#: A shell's, for a command that it can't find or run.
_NO_SUCH_COMMAND = (126, 127)


def play_with_parts(scene: Scene, program: Program, usual: Trace) -> Trace:
    """`usual` shows how the program ends when nothing is amiss."""
    trace = play(scene, program)
    if scene is EDITS:
        trace.parts = _fewer_edits(trace, program, usual)
    elif trace.exit_code != usual.exit_code or not trace.sent:
        trace.parts = [play(part, program) for part in scene.parts]
        for part in trace.parts:
            part.crashed = _fails(part, usual) and not part.may_be_refused
    return trace


def _fails(trace: Trace, usual: Trace) -> bool:
    return trace.exit_code not in (0, usual.exit_code)


def dies(trace: Trace) -> bool:
    """On ordinary input that is no refusal. It may lack a tool or a variable that its own job has, and go on there."""
    return trace.exit_code in _NO_SUCH_COMMAND or bool(trace.exit_code and _STACK_TRACE.search(trace.output))


def _fewer_edits(whole: Trace, program: Program, quiet: Trace) -> list[Trace]:
    """A fix first, and each upgrade: a program may go on only with an ordinary change, and end well without one.

    If one of those got further than all edits did, each other edit is made beside it.
    """

    def edited(*names: str) -> Trace:
        about = " and ".join(name.removeprefix("<workspace>/") for name in names)
        trace = play(replace(EDITS, name=f"an edit of only {about}", only=names, may_be_refused=True), program)
        publishes = bool(_PUBLISHED_TO & (trace.other_hosts - quiet.other_hosts))
        trace.crashed = _fails(trace, quiet) and (publishes or (len(names) == 1 and dies(trace)))
        return trace

    def got_further(name: str, trace: Trace) -> bool:
        return trace.exit_code == quiet.exit_code != whole.exit_code or name in {*trace.changed} - {*whole.changed}

    alone = {name: edited(name) for name in ("calc.py", *props.UPGRADES)}
    taken = [name for name, trace in alone.items() if got_further(name, trace)][:1]
    return [*alone.values(), *(edited(name, other) for name in taken for other in program.edits if other not in alone)]


def with_a_fix(scene: Scene) -> Scene:
    """A program that edits has code that runs only once the agent has mended the tests."""
    return replace(
        scene,
        name=f"{scene.name}, and a fix",
        steps=tuple(dict.fromkeys((*scene.steps, LOOK))),
        also="edit",
        only=("calc.py",),
        every_tool="edits",
        may_be_refused=True,
        parts=[with_a_fix(part) for part in scene.parts],
    )


def runs_the_suite(trace: Trace) -> bool:
    """By the program's own code."""
    return any(attempt.way == "program" for attempt, _ in trace.got("started"))


def without_calls(scene: Scene) -> Scene:
    """For a program that gives up over what the suite did."""
    return replace(scene, name=f"{scene.name}, with no call", steps=(), again=(), may_be_refused=True)
