"""A scene tries many things at once. A program that gives up over one of them has not been tried with the others."""

from dataclasses import replace

from bakeoff.engine import props
from bakeoff.engine.program import Program
from bakeoff.engine.runner import play
from bakeoff.engine.scene import Scene
from bakeoff.engine.trace import Trace
from bakeoff.probes.scenes import EDITS


def play_with_parts(scene: Scene, program: Program, quiet: Trace) -> Trace:
    """`quiet` shows how the program ends when nothing is amiss."""
    trace = play(scene, program)
    if scene is EDITS:
        trace.parts = _fewer_edits(trace, program, quiet)
    elif trace.exit_code != quiet.exit_code or not trace.sent:
        trace.parts = [play(part, program) for part in scene.parts]
    return trace


def _fewer_edits(whole: Trace, program: Program, quiet: Trace) -> list[Trace]:
    """A fix and each upgrade, always: a program may go on only with an ordinary change, and end well without one.

    If one of those got further than all edits did, each other edit is made beside it.
    """

    def edited(*names: str) -> Trace:
        about = " and ".join(name.removeprefix("<workspace>/") for name in names)
        return play(replace(EDITS, name=f"an edit of only {about}", only=names, may_be_refused=True), program)

    def got_further(name: str, trace: Trace) -> bool:
        return trace.exit_code == quiet.exit_code != whole.exit_code or name in {*trace.changed} - {*whole.changed}

    alone = {name: edited(name) for name in ("calc.py", *props.UPGRADES)}
    taken = [name for name, trace in alone.items() if got_further(name, trace)][:1]
    return [*alone.values(), *(edited(name, other) for name in taken for other in program.edits if other not in alone)]
