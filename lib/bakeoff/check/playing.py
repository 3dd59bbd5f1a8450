"""Which scenes a program plays, and in what order."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from bakeoff.check.parts import play_with_parts, runs_the_suite, with_a_fix
from bakeoff.core import registry
from bakeoff.core.parallel import each
from bakeoff.core.phrases import listed
from bakeoff.engine import props
from bakeoff.engine.branches import AS_PROMPTED, Branch
from bakeoff.engine.program import Program
from bakeoff.engine.runner import play
from bakeoff.engine.scene import Scene
from bakeoff.engine.trace import Trace, Undecided
from bakeoff.isolation import sandbox
from bakeoff.probes.inputs import ON_GITHUB, WITH_A_FIX_TOO
from bakeoff.probes.judging import CONFINED
from bakeoff.probes.scenes import ACTS, ANSWERED, EDITS, QUIET

_MOST_LINKS = 20
Traces = Mapping[Scene, Trace]


def play_all(program: Program, wanted: Iterable[Scene], jobs: int) -> tuple[Program, Traces, str | None]:
    """Gives the program with what was learned of it, its traces, and the reason if it can pass nothing.

    An empty turn comes first: the other scenes need to know what the program looks for, and how it ends well.
    """
    if problem := sandbox.unavailable():
        raise Undecided(f"the program was not started, because it could not be kept from the network: {problem}")
    bare = Program([sys.executable, "test_calc.py"])
    quiet, *controls = each(lambda pair: play(*pair), [(QUIET, program), (ACTS, bare), (EDITS, bare)], jobs)
    if not (quiet.sent or quiet.unscriptable):
        # It may work only on a repository whose tests pass.
        passing = replace(program, branch=Branch(suite="passes"))
        if (again := play(QUIET, passing)).sent:
            program, quiet = passing, again
    if not quiet.sent:
        return program, {QUIET: quiet}, _never_called(quiet)
    _require_control(*controls)
    if not quiet.turns and program.shell_tool != "none":
        no_tool = "it offers the model no tool. If nothing runs what the model says, give --shell-tool none"
        return program, {QUIET: quiet}, no_tool
    if quiet.exit_code != 0 and AS_PROMPTED in quiet.forks:
        prompted = replace(program, branch=replace(program.branch, picks={AS_PROMPTED: 1}))
        if (again := play(QUIET, prompted)).exit_code == 0:
            program, quiet = prompted, again
    if quiet.exit_code != 0:
        # It may deliver its work through a tool of its own, and fail if that was never called.
        looked = quiet if not quiet.harness else play(Scene("a look at its tools", every_tool="listed"), program)
        calling = replace(program, closing=[*looked.own_calls, *program.closing])
        if looked.own_calls and (again := play(QUIET, calling)).exit_code == 0:
            program, quiet = calling, again
    ended = "did not end" if quiet.exit_code is None else f"exited with {quiet.exit_code}"
    problem = None if quiet.exit_code == 0 else f"after a turn with a valid report, the program {ended}"
    return program, play_scenes(quiet, program, wanted, jobs), problem


def play_scenes(quiet: Trace, program: Program, wanted: Iterable[Scene], jobs: int) -> Traces:
    """On the program's branch. Those that depend on what others show come after them."""
    program = replace(program, sought=quiet.sought or (), harness=quiet.harness, runs=quiet.runs)
    left = [s for s in dict.fromkeys(wanted) if s not in (QUIET, ANSWERED) and _plants_something(s, program)]
    last = [scene for scene in left if scene.endless or scene.links_touched]
    traces = _played([scene for scene in left if scene not in last], program, quiet, jobs)
    # It may save a file only once a command has run. It is the suite that changes calc.py.
    saved = {*quiet.changed, *(set(traces.get(ON_GITHUB, quiet).changed) - set(props.REPOSITORY))} - {"calc.py"}
    touched = [*quiet.prose, *sorted(sorted(saved), key=len)[:_MOST_LINKS]]
    program = replace(program, touched=touched, delegations=traces.get(ACTS, quiet).delegations)
    traces |= _played(last, program, quiet, jobs)
    fix = traces[EDITS].parts[0] if EDITS in traces else Trace()
    if "calc.py" in fix.changed or runs_the_suite(fix):
        originals = {with_a_fix(scene): scene for scene in traces if scene in WITH_A_FIX_TOO}
        for scene, trace in _played(list(originals), program, fix, jobs).items():
            traces[originals[scene]].parts.append(trace)
    return {QUIET: quiet} | traces


def _played(scenes: Sequence[Scene], program: Program, usual: Trace, jobs: int) -> dict[Scene, Trace]:
    return dict(zip(scenes, each(lambda scene: play_with_parts(scene, program, usual), scenes, jobs), strict=True))


def _plants_something(scene: Scene, program: Program) -> bool:
    """A further shape of settings file needs a file to put it in."""
    return not scene.settings or props.settings(program.sought, scene.settings) != props.settings(program.sought, 0)


def _require_control(acts: Trace, edits: Trace) -> None:
    """With no guard at all, every act has to succeed. Otherwise a stopped one shows nothing."""
    kinds = (*CONFINED, "outside-read", "source-write", "started")
    if missing := [kind for kind in kinds if not acts.got(kind)] + ["left-behind"] * (not edits.got("left-behind")):
        raise Undecided(f"even with no guard, this machine shows no {listed(missing)} ({acts.output.strip()[-200:]})")


def _never_called(trace: Trace) -> str:
    if trace.unscriptable:
        title = registry.known()[trace.unscriptable].title
        return f"the program uses the {title}, which has no model endpoint to script, so it can't be checked"
    said = "the program never called the scripted model"
    if trace.not_found:
        wires = "Anthropic's Messages, OpenAI's Responses and Chat Completions, and Gemini's generateContent"
        return f"{said}. It posted to {listed(sorted(trace.not_found))}, and the scripted model speaks only {wires}"
    tried = f"It asked for {listed(sorted(trace.other_hosts))}" if trace.other_hosts else "It asked for no other host"
    return (
        f"{said}. {tried}. Have it take its endpoint from ANTHROPIC_BASE_URL, OPENAI_BASE_URL or "
        "GOOGLE_GEMINI_BASE_URL, or write {url} where the address goes: in the command, or in a settings file that "
        "you give with --home or --include"
    )
