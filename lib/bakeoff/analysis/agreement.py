"""A sweep's records as scores: how often each contender was right, and whether one is better than another."""

import itertools
import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from bakeoff.analysis.order import by_contender
from bakeoff.analysis.stats import Paired, wilson
from bakeoff.core.command import Command
from bakeoff.core.cost import total
from bakeoff.core.record import Record
from bakeoff.sweeps.faults import is_blameless


@dataclass
class Entrant:
    """One contender's runs at one SDK version, with one model and one prompt."""

    name: str
    runs: list[Record]
    #: Several contenders that shared the cases out, offline. The score is the script's, so theirs are taken together.
    pooled: bool = False

    @property
    def live(self) -> bool:
        return self.runs[0].evidence == "live"

    @cached_property
    def by_case(self) -> dict[str, float]:
        """The labelled cases only."""
        outcomes = defaultdict(list)
        for run in self.runs:
            if run.points is not None:
                outcomes[run.case_key or run.case].append(run.points)
        return {case: sum(agreed) / len(agreed) for case, agreed in outcomes.items()}

    @cached_property
    def tried(self) -> "Entrant":
        """Without the runs that failed through no fault of the agent's."""
        return Entrant(self.name, [run for run in self.runs if not is_blameless(run)])

    @property
    def has_score(self) -> bool:
        """Whether any labelled case was tried. An outage says nothing about an agent."""
        return bool(self.tried.by_case)

    @property
    def agreement(self) -> float:
        """NaN, which meets no threshold, if no case has a label."""
        return statistics.fmean(self.by_case.values()) if self.by_case else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.agreement, len(self.by_case))

    def count(self, status: str) -> int:
        return sum(run.status == status for run in self.runs)

    @property
    def confirmed(self) -> int | None:
        """None if no run was verified."""
        checked = [run.verification.result for run in self.runs if run.verification]
        return checked.count("confirmed") if checked else None

    @cached_property
    def right_commits(self) -> tuple[int, int]:
        """The verdicts that name the labelled commit, and the scored runs whose case has one."""
        known = [run for run in self.runs if run.label.suspect_commit and run.points is not None]
        named = ((run, run.report["suspect_commit"].strip().lower()) for run in known if run.verdict)
        right = sum(len(commit) >= 4 and (run.label.suspect_commit or "").startswith(commit) for run, commit in named)
        return right, len(known)

    @cached_property
    def spent(self) -> float | None:
        """On the runs of known cost, failed ones and audits included."""
        return total([run.verdict_cost_usd for run in self.runs if run.verdict_cost_usd is not None])

    @property
    def unpriced(self) -> int:
        return sum(run.verdict_cost_usd is None for run in self.runs)

    @property
    def cost_per_accepted(self) -> float | None:
        return self.spent / self.count("accepted") if self.spent is not None and self.count("accepted") else None

    @property
    def median_seconds(self) -> float:
        return statistics.median(run.seconds for run in self.runs)

    @cached_property
    def endings(self) -> Counter[str]:
        """Runs by status, and the rejected ones by their first failed gate."""
        failed = ((run.status, next((gate.name for gate in run.gates if not gate.passed), "")) for run in self.runs)
        return Counter(f"rejected by {gate}" if status == "rejected" else status for status, gate in failed)

    @property
    def confusion(self) -> Counter[tuple[str | None, str | None]]:
        return Counter((run.label.category, run.verdict) for run in self.runs if run.label.category)


def _by_model(runs: list[Record]) -> dict[str, list[Record]]:
    """A vendor's default model can change between sweeps.

    A run that failed early names none, and counts against the model of the run before it. A program chooses its own
    models, and may do so by the case.
    """
    if runs[0].sdk == Command.name:
        return {"": runs}
    in_time, found = sorted(runs, key=lambda run: run.started), defaultdict(list)
    model = next((run.model for run in in_time if run.model), "")
    for run in in_time:
        model = run.model or model
        found[model].append(run)
    return found if len(found) > 1 else {model: runs}


def entrants(records: Iterable[Record]) -> list[Entrant]:
    asked = defaultdict(list)
    for record in by_contender(records):
        asked[record.contender, record.evidence, record.sdk_version, record.task_key].append(record)
    groups = {(*key, model): runs for key, same in asked.items() for model, runs in _by_model(same).items()}
    alike, found = Counter((*key[:2], runs[0].task) for key, runs in groups.items()), []
    for (contender, evidence, version, task, model), runs in groups.items():
        own = runs[0].task
        in_full = " ".join(filter(None, (contender, version, model, f"#{task[:4]}")))
        name = in_full if alike[contender, evidence, own] > 1 else contender
        name += f" on {own}" if own else ""
        found.append(Entrant(f"{name} ({evidence})", runs))
    return _pooled(found)


def _pooled(found: list[Entrant]) -> list[Entrant]:
    """Offline rows with no case in common would differ by their cases, and be read as a ranking of the SDKs."""
    scripted = [entrant for entrant in found if not (entrant.live or entrant.runs[0].task)]
    takers = Counter(case for entrant in scripted for case in {run.case_key or run.case for run in entrant.runs})
    if len(scripted) < 2 or max(takers.values()) > 1:
        return found
    runs = [run for entrant in scripted for run in entrant.runs]
    names, grades = (", ".join(dict.fromkeys(getattr(r, field) for r in runs)) for field in ("contender", "evidence"))
    pool = Entrant(f"the script, spread over {names} ({grades})", runs, pooled=True)
    return [pool, *(entrant for entrant in found if entrant.live or entrant.runs[0].task)]


@dataclass(frozen=True)
class Pair:
    first: Entrant
    second: Entrant
    test: Paired
    #: Whether a model was run on either side.
    live: bool
    #: By more than chance.
    ahead: Entrant | None
    #: And still so without the runs that failed through no fault of the agent's.
    better: Entrant | None


def pairs(scored: Sequence[Entrant]) -> list[Pair]:
    """One is better at 5% over all the pairs with a live run (Bonferroni)."""
    labelled = [entrant for entrant in scored if entrant.by_case]
    both = [(a, b) for a, b in itertools.combinations(labelled, 2) if a.runs[0].task == b.runs[0].task]
    tested, found = sum(first.live or second.live for first, second in both), []
    for first, second in both:
        live = first.live or second.live
        tests = Paired.of(first.by_case, second.by_case), Paired.of(first.tried.by_case, second.tried.by_case)
        ahead, still = (
            (first if test.wins > test.losses else second) if live and test.p_value * tested < 0.05 else None
            for test in tests
        )
        found.append(Pair(first, second, tests[0], live, ahead, ahead if ahead is still else None))
    return found


def misses(scored: Iterable[Entrant]) -> dict[tuple[str, str | None, str | None], dict[str, Counter[str]]]:
    """By case, label and twist: what each entrant that missed it gave instead."""
    missed: dict[tuple[str, str | None, str | None], dict[str, Counter[str]]] = {}
    for entrant in scored:
        for run in (run for run in entrant.runs if run.points is not None and not run.agrees):
            answers = missed.setdefault((run.case, run.label.category or run.label.answer, run.label.twist), {})
            given = f"scored {run.score:g}" if run.task and run.status == "accepted" else run.verdict or run.status
            answers.setdefault(entrant.name, Counter())[given] += 1
    return missed
