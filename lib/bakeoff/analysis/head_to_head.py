"""What tells apart the SDKs that qualify: other questions, nice-to-haves, set-up and tokens."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

from bakeoff.analysis.bill import SETUPS, Workload
from bakeoff.analysis.decision import Choice, Standing, question_of, standings_on, was_run
from bakeoff.analysis.drift import BASELINE
from bakeoff.analysis.fixes import Fix
from bakeoff.analysis.stakes import rank
from bakeoff.core.events import BYTES_PER_TOKEN
from bakeoff.core.findings import Figure, Finding, FindingsFile

#: The whole request is fairer, since an SDK can put its own text in the messages. Older results lack it.
_PARTS = (("all",), ("prompt", "tools"))


@dataclass(frozen=True)
class Side:
    must: Standing
    nice: Standing

    @property
    def sdk(self) -> str:
        return self.must.sdk

    def beats(self, other: "Side") -> bool:
        """Even if everything that is undecided went the other's way."""
        return len(self.nice.met) > len(other.nice.met) + len(other.nice.unproven)

    @property
    def setup_lines(self) -> int | None:
        """Lines of code that the must-haves' fixes add or change. None if a fix was stored without its code."""
        fixes = [need.finding and Fix.of(need.finding) for need in self.must.with_setup]
        diffs = {tuple(fix.diff[2:]) if fix else () for fix in fixes}
        if () in diffs:
            return None
        added = (line[1:].strip() for diff in diffs for line in diff if line.startswith("+"))
        return sum(1 for line in added if line and not line.startswith("#"))


@dataclass(frozen=True)
class Difference:
    question: str
    cells: dict[str, Finding]
    #: Some cell is the baseline's.
    borrowed: bool

    @property
    def probe(self) -> str:
        return next(iter(self.cells.values())).probe

    @property
    def grade(self) -> str:
        return " and ".join(dict.fromkeys(cell.grade for cell in self.cells.values()))

    @property
    def lacking(self) -> list[str]:
        return [sdk for sdk, cell in self.cells.items() if cell.outcome == "no"]


@dataclass(frozen=True)
class Tokens:
    """Estimates, by SDK, for one set-up that all of them were measured with."""

    setup: str
    #: What the SDK adds to every request.
    overhead: dict[str, float]
    borrowed: bool
    figures: list[Figure]
    workload: Workload

    def per_run(self, sdk: str) -> int:
        usages = self.workload.responses(self.overhead[sdk], writes_cache=False)
        return sum(usage.input + usage.cache_read + usage.output for usage in usages)


@dataclass
class HeadToHead:
    choice: Choice
    qualifiers: list[Standing]
    file: FindingsFile
    workload: Workload

    @cached_property
    def sides(self) -> list[Side]:
        """Those with the most nice-to-haves first."""
        nice = {each.sdk: each for each in standings_on(self.choice.nice_to_haves, self.choice, self.file)}
        return sorted((Side(must, nice[must.sdk]) for must in self.qualifiers), key=lambda side: -len(side.nice.met))

    @property
    def leaders(self) -> list[Side]:
        return [side for side in self.sides if not any(other.beats(side) for other in self.sides)]

    @cached_property
    def baseline(self) -> FindingsFile:
        """It fills gaps in the comparison, and never decides who qualifies or leads."""
        return FindingsFile.read(BASELINE)

    @cached_property
    def _versions(self) -> set[tuple[str, str]]:
        return {(standing.sdk, standing.version) for standing in self.qualifiers}

    @cached_property
    def compared(self) -> list[Difference]:
        """The questions, apart from those asked for, on which a run decided at least two of the SDKs."""
        own, shipped = (
            {(f.probe, f.sdk): f for f in file.findings if (f.sdk, f.sdk_version) in self._versions}
            for file in (self.file, self.baseline)
        )
        known, asked = shipped | own, {*self.choice.must_haves, *self.choice.nice_to_haves}
        found = []
        for id in dict.fromkeys(id for id, _ in known if id not in asked):
            row = (known.get((id, side.sdk)) for side in self.sides)
            cells = {f.sdk: f for f in row if f and was_run(f) and f.outcome in ("yes", "with-setup", "no")}
            if len(cells) > 1:
                borrowed = any((id, sdk) not in own for sdk in cells)
                found.append(Difference(question_of(id, next(iter(cells.values()))), cells, borrowed))
        return found

    @cached_property
    def differences(self) -> list[Difference]:
        """Those with a `no` first, and then by how much they matter."""
        differing = (row for row in self.compared if len({cell.outcome for cell in row.cells.values()}) > 1)
        return sorted(differing, key=lambda row: (not row.lacking, rank(row.probe)))

    def only(self, sdk: str) -> list[Difference]:
        """What it can do and a rival can't."""
        return [row for row in self.differences if row.lacking and sdk in row.cells and sdk not in row.lacking]

    @property
    def foremost(self) -> list[Difference]:
        """Three, with each side's best among them, so that the order of our list can't hide one side."""
        best = [row.probe for side in self.sides for row in self.only(side.sdk)[:1]]
        chosen = list(dict.fromkeys([*best, *(row.probe for row in self.differences)]))[:3]
        return [row for row in self.differences if row.probe in chosen]

    @cached_property
    def tokens(self) -> Tokens | None:
        for file in (self.file, self.baseline):
            figures = [f for f in file.figures if not f.error and (f.sdk, f.sdk_version) in self._versions]
            sizes = {(figure.sdk, figure.name): figure.value for figure in figures if figure.value is not None}
            for setup, parts in product(SETUPS, _PARTS):
                names = [f"cost.overhead.{setup}.{part}" for part in parts]
                if all((side.sdk, name) in sizes for side in self.sides for name in names):
                    overhead = {s.sdk: sum(sizes[s.sdk, name] for name in names) / BYTES_PER_TOKEN for s in self.sides}
                    return Tokens(setup, overhead, file is not self.file, figures, self.workload)
        return None
