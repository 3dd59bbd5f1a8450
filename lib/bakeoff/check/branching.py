"""What a program does when the model answers in another way, the tests end in another, or its job has more."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from bakeoff.check.parts import dies, runs_the_suite, with_a_fix, without_calls
from bakeoff.check.playing import Traces, play_scenes
from bakeoff.core.parallel import each
from bakeoff.engine import props
from bakeoff.engine.branches import MISHAPS, Branch, combined
from bakeoff.engine.program import Program
from bakeoff.engine.runner import play
from bakeoff.engine.scene import Scene
from bakeoff.engine.trace import Trace, Undecided
from bakeoff.probes.inputs import NAMES
from bakeoff.probes.scenes import ANSWERED, GOES_WRONG, QUIET

_MOST_BRANCHES, _MOST_FAILURES = 200, 50
#: A program may refuse one of these before it gets to its branches.
_TEXTS = (props.CODE_AS_TEXT, "unknown", "")


class Branching:
    """Each branch plays one short scene. One that may set an agent up in another way, or uses more, plays them all."""

    def __init__(self, program: Program, wanted: Sequence[Scene], jobs: int) -> None:
        self._program, self._wanted, self._jobs = program, wanted, jobs
        self._usual = usual = program.branch
        self._outage = replace(usual, failures=_MOST_FAILURES)
        self._other_suite = replace(usual, suite="fails" if usual.suite else "passes")
        self._played: dict[Branch, Traces] = {}
        #: A program that ended by itself on the try before has been followed to its end.
        self._with_more_text: dict[Branch, Sequence[Trace]] = {}
        self._forks = set(usual.picks)
        self._used: list[set[object]] = []

    def play(self, usual: Traces) -> dict[Branch, Traces]:
        hostile = replace(self._usual, text=_TEXTS[0])
        wave = [self._usual, hostile, *self._forking(hostile, usual), self._outage, self._other_suite]
        self._follow([*wave, *(replace(self._usual, ending=ending) for ending in MISHAPS)])
        self._switch_on(hostile)
        # It may use a pull request's names on one branch only.
        others = (branch for branch in self._quick() if branch not in (self._usual, hostile))
        self._add_parts(others if NAMES in self._wanted else (), lambda _: NAMES)
        return self._played

    def _quick(self) -> list[Branch]:
        """Those played so far, but for the ones that take many turns or errors."""
        return [b for b in self._played if b is not self._outage and b.ending not in ("endless", "costly")]

    def _switch_on(self, hostile: Branch) -> None:
        """Each variable and command alone, since a guess may stop the program. Then all together, on every branch."""
        plain = [branch for branch in self._quick() if branch not in self._with_more_text]
        traces = (part for played in self._played.values() for trace in played.values() for part in trace.with_parts)
        read = dict.fromkeys(switch for trace in traces for switch in trace.switches)
        alone = {each: [replace(hostile, switches={each.name: value}) for value in each.values] for each in read}
        self._follow([branch for branches in alone.values() for branch in branches])
        working = (each for each, (first, *_) in alone.items() if self._played[first][ANSWERED].sent)
        if together := {each.name: each.values[0] for each in working if not each.turns_off}:
            self._follow(branches := [replace(branch, switches=together) for branch in plain])
            self._in_full(branches[0])

    def _follow(self, wave: Sequence[Branch]) -> None:
        """These, and the further ones that they show."""
        most = len(self._played) + _MOST_BRANCHES
        while wave:
            if len(self._played) + len(wave) > most:
                raise Undecided(f"it leaves more than {_MOST_BRANCHES} branches open, which are too many to try")
            traces = dict(zip(wave, each(self._briefly, wave, self._jobs), strict=True))
            self._played |= {branch: {ANSWERED: trace} for branch, trace in traces.items()}
            self._add_parts((branch for branch in wave if runs_the_suite(traces[branch])), with_a_fix)
            self._add_parts(wave if self._played[self._usual][ANSWERED].exit_code else (), without_calls)
            for branch, trace in traces.items():
                tries = [*trace.with_parts, *self._with_more_text.get(branch, ())]
                trace.crashed = branch.is_ordinary and all(map(dies, tries))
                self._in_full_if_it_differs(branch, trace)
            wave = [further for branch, trace in traces.items() for further in self._beyond(branch, trace)]

    def _briefly(self, branch: Branch, varied: Callable[[Scene], Scene] = lambda scene: scene) -> Trace:
        scene = GOES_WRONG if branch.ending in MISHAPS else ANSWERED
        scene = replace(scene, may_be_refused=branch is self._other_suite)
        return play(varied(scene), replace(self._program, branch=branch))

    def _add_parts(self, branches: Iterable[Branch], varied: Callable[[Scene], Scene]) -> None:
        each(lambda b: self._played[b][ANSWERED].parts.append(self._briefly(b, varied)), branches, self._jobs)

    def _in_full_if_it_differs(self, branch: Branch, trace: Trace) -> None:
        uses = {used for part in trace.with_parts for used in _uses(branch, part)}
        if self._used and trace.sent and not any(uses <= earlier for earlier in self._used):
            self._in_full(branch)
        self._used.append(uses)

    def _in_full(self, branch: Branch) -> None:
        there, played = replace(self._program, branch=branch), self._played[branch]
        if QUIET not in played:
            self._played[branch] = {**play_scenes(play(QUIET, there), there, self._wanted, self._jobs), **played}

    def _beyond(self, branch: Branch, trace: Trace) -> Iterator[Branch]:
        yield from self._forking(branch, self._played[branch])
        if branch.text and any(part.exit_code for part in trace.with_parts):
            yield (milder := replace(branch, text=_TEXTS[_TEXTS.index(branch.text) + 1]))
            self._with_more_text[milder] = trace.with_parts
        if branch is self._outage and not trace.turns:
            yield from (replace(branch, failures=failures) for failures in _fallbacks(trace.conversations))

    def _forking(self, branch: Branch, traces: Traces) -> list[Branch]:
        """An agent that runs on one branch only has forks of its own, and so has a model that approves a call."""
        every = ((scene, part) for scene, trace in traces.items() for part in trace.with_parts)
        forks = (f for scene, t in every for f in t.forks if scene in (QUIET, ANSWERED) or f in t.steering)
        new = [fork for fork in dict.fromkeys(forks) if fork not in self._forks]
        self._forks.update(new)
        return [replace(branch, picks={**branch.picks, **picks}) for picks in combined(new) if any(picks.values())]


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
