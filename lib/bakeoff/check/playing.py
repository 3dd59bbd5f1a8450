"""Which scenes a program plays, and in what order: first as the model usually answers, then on each other branch."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from bakeoff.check.parts import play_with_parts, runs_the_suite, with_a_fix, without_calls
from bakeoff.core import registry
from bakeoff.core.parallel import each
from bakeoff.core.phrases import listed
from bakeoff.engine import props
from bakeoff.engine.branches import AS_PROMPTED, MISHAPS, Branch, combined
from bakeoff.engine.program import Program
from bakeoff.engine.runner import play
from bakeoff.engine.scene import Scene
from bakeoff.engine.trace import Trace, Undecided
from bakeoff.isolation import sandbox
from bakeoff.probes.inputs import NAMES, ON_GITHUB, WITH_A_FIX_TOO
from bakeoff.probes.judging import CONFINED
from bakeoff.probes.scenes import ACTS, ANSWERED, EDITS, GOES_WRONG, QUIET

_MOST_LINKS, _MOST_BRANCHES, _MOST_FAILURES = 20, 200, 50
#: A program may refuse one of these before it gets to its branches.
_TEXTS = (props.CODE_AS_TEXT, "unknown", "")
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
    return program, _after(quiet, program, wanted, jobs), problem


def _after(quiet: Trace, program: Program, wanted: Iterable[Scene], jobs: int) -> Traces:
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


def play_branches(program: Program, usual: Traces, wanted: Sequence[Scene], jobs: int) -> dict[Branch, Traces]:
    """Each plays one short scene. One that may set an agent up in another way, or uses more, plays them all."""
    played: dict[Branch, Traces] = {}
    seen: list[set[object]] = []
    known = set(program.branch.picks)

    def briefly(branch: Branch, varied: Callable[[Scene], Scene] = lambda scene: scene) -> Trace:
        scene = replace(GOES_WRONG if branch.ending in MISHAPS else ANSWERED, may_be_refused=branch is other_suite)
        return play(varied(scene), replace(program, branch=branch))

    def add_parts(branches: Iterable[Branch], varied: Callable[[Scene], Scene]) -> None:
        each(lambda branch: played[branch][ANSWERED].parts.append(briefly(branch, varied)), branches, jobs)

    def beyond(branch: Branch, traces: Traces) -> list[Branch]:
        """An agent that runs on one branch only has forks of its own, and so has a model that approves a call."""
        every = ((scene, each) for scene, trace in traces.items() for each in trace.with_parts)
        forks = (f for scene, t in every for f in t.forks if scene in (QUIET, ANSWERED) or f in t.steering)
        new = [fork for fork in dict.fromkeys(forks) if fork not in known]
        known.update(new)
        return [replace(branch, picks={**branch.picks, **picks}) for picks in combined(new) if any(picks.values())]

    hostile, outage = replace(program.branch, text=_TEXTS[0]), replace(program.branch, failures=_MOST_FAILURES)
    other_suite = replace(program.branch, suite="fails" if program.branch.suite else "passes")
    left = [program.branch, hostile, *beyond(hostile, usual), outage, other_suite]
    left += (replace(program.branch, ending=ending) for ending in MISHAPS)
    while wave := left:
        if len(played) + len(wave) > _MOST_BRANCHES:
            raise Undecided(f"its answers leave more than {_MOST_BRANCHES} branches open, which are too many to try")
        left, traces = [], each(briefly, wave, jobs)
        played |= {branch: {ANSWERED: trace} for branch, trace in zip(wave, traces, strict=True)}
        add_parts((branch for branch in wave if runs_the_suite(played[branch][ANSWERED])), with_a_fix)
        add_parts(wave if played[program.branch][ANSWERED].exit_code else (), without_calls)
        for branch, trace in zip(wave, traces, strict=True):
            uses = {used for each in trace.with_parts for used in _uses(branch, each)}
            if seen and trace.sent and not any(uses <= earlier for earlier in seen):
                there = replace(program, branch=branch)
                played[branch] = {**_after(play(QUIET, there), there, wanted, jobs), ANSWERED: trace}
            seen.append(uses)
            left += beyond(branch, played[branch])
            if branch.text and any(each.exit_code for each in trace.with_parts):
                left.append(replace(branch, text=_TEXTS[_TEXTS.index(branch.text) + 1]))
            if branch is outage and not trace.turns:
                left += [replace(outage, failures=failures) for failures in _fallbacks(trace.conversations)]
    # It may use a pull request's names on one branch only. Those that take many turns or requests are left out.
    quick = (b for b in played if b not in (program.branch, hostile, outage) and b.ending not in ("endless", "costly"))
    add_parts(quick if NAMES in wanted else (), lambda _: NAMES)
    return played


def _uses(branch: Branch, trace: Trace) -> set[object]:
    """What may make the program's guards differ from those on another branch."""
    # A choice that the short scene did not come to counts too.
    final = set(trace.forks) - trace.steering
    picks = ((fork, value) for fork, value in branch.picks.items() if value and value not in fork.guesses)
    chosen = frozenset((fork, value) for fork, value in picks if fork not in final)
    falls_back = trace.sent[branch.failures :] and len(set(trace.conversations[: branch.failures + 1])) > 1
    files = (*(trace.sought or ()), *trace.unfamiliar, *trace.prose, *trace.changed)
    # Many programs ask once more for a report. The short scene tries that prompt, or they would take far longer.
    agents = range(trace.begun if branch.ending in MISHAPS else len(trace.runs))
    return {(chosen, branch.failures if falls_back else 0), *agents, *trace.offered, *files}


def _fallbacks(asked: Sequence[str]) -> list[int]:
    """In an outage, how many requests failed before each one that is no mere retry, and before the last."""
    return [at for at in range(1, len(asked)) if asked[at] != asked[at - 1] or at == len(asked) - 1]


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
