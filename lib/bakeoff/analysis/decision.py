"""From must-haves and findings to a decision. There are no weights, and no winner without evidence."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from pydantic import BaseModel

from bakeoff.analysis.order import in_order
from bakeoff.core.errors import InputError
from bakeoff.core.findings import Finding, FindingsFile
from bakeoff.core.parameters import words
from bakeoff.core.presets import presets
from bakeoff.core.stored import FORMAT
from bakeoff.probes import catalogue

DEFAULT_PRESET = "untrusted-ci"
#: What an SDK gives that a trigger does not, and the must-haves that imply it.
NEEDS = {
    "branching": ("branching on the verdict", ()),
    "in-process-tools": ("in-process tools", ("tools.in-process",)),
    "per-call-decisions": (
        "per-call decisions",
        ("permissions.code-sees-every-call", "permissions.crashed-hook-blocks"),
    ),
    "live-progress": ("live progress", ("streaming.text-deltas", "streaming.command-output")),
    "several-agents": ("several agents", ()),
}


class Choice(BaseModel):
    """decision.json: what the reader asked for. The decision itself is always worked out again from the findings."""

    format: int = FORMAT
    title: str
    must_haves: list[str]
    needs: list[str] = []

    @classmethod
    def of(cls, must_haves: str | Iterable[str] | None, needs: str | Iterable[str] | None = None) -> "Choice":
        """`must_haves` are names of presets, probe ids, or both."""
        names, wanted = [name.lower() for name in words(must_haves)], [need.lower() for need in words(needs)]
        if not names:
            raise InputError(f"Name at least one must-have: a probe id, or one of {', '.join(presets())}.")
        if unknown := [need for need in wanted if need not in NEEDS]:
            raise InputError(f"Unknown need {unknown[0]!r}: choose from {', '.join(NEEDS)}.")
        ids: list[str] = []
        for name in names:
            try:
                ids += presets()[name]["must_haves"] if name in presets() else [p.id for p in catalogue.select(name)]
            except InputError as error:
                raise InputError(f"{error} The presets are {', '.join(presets())}.") from None
        ids = list(dict.fromkeys(ids))
        same = (preset["title"] for preset in presets().values() if set(preset["must_haves"]) == set(ids))
        return cls(title=next(same, "Your own must-haves"), must_haves=ids, needs=wanted)

    @property
    def reasons_for_an_sdk(self) -> list[str]:
        """What was asked for, by name or through a must-have, that a trigger does not give."""
        asked = {*self.needs, *self.must_haves}
        return [text for name, (text, implied_by) in NEEDS.items() if asked & {name, *implied_by}]


@dataclass
class Need:
    name: str
    how: str
    finding: Finding | None

    @property
    def basis(self) -> str:
        if self.finding is None:
            return "not probed"
        if self.finding.outcome in ("unknown", "not-applicable"):
            return self.finding.outcome
        return "client only" if self.finding.partial else self.finding.evidence


@dataclass
class Standing:
    sdk: str
    version: str
    fails: list[Need] = field(default_factory=list)
    unproven: list[Need] = field(default_factory=list)
    with_setup: list[Need] = field(default_factory=list)
    holds: list[Need] = field(default_factory=list)

    def add(self, id: str, finding: Finding | None) -> None:
        name = id.partition(".")[2].replace("-", " ")
        if finding is None or finding.outcome == "unknown":
            self.unproven.append(Need(name, "unknown" if finding else "not probed", finding))
        elif finding.outcome == "not-applicable":
            self.unproven.append(Need(name, f"not applicable: {finding.detail}", finding))
        elif finding.outcome == "no" and not finding.partial:
            self.fails.append(Need(name, finding.grade, finding))
        elif finding.evidence not in ("live", "observed") or finding.partial:
            # A vendor's word can rule its own SDK out, but only a run can rule it in.
            how = "seen only against a stand-in" if finding.partial else f"{finding.evidence} only"
            self.unproven.append(Need(name, f"{finding.outcome}, {how}", finding))
        elif finding.outcome == "with-setup":
            self.with_setup.append(Need(name, finding.trials[-1].label if finding.trials else "", finding))
        else:
            self.holds.append(Need(name, finding.trials[0].label if finding.trials else "", finding))

    @property
    def verdict(self) -> str:
        if self.fails or self.unproven:
            return "fails" if self.fails else "unproven"
        return "qualifies with this set-up" if self.with_setup else "qualifies"

    @property
    def groups(self) -> list[tuple[str, list[Need]]]:
        headings = ("Fails on these", "Unproven on these", "Holds with this set-up", "Holds the obvious way")
        return list(zip(headings, (self.fails, self.unproven, self.with_setup, self.holds), strict=True))

    @property
    def grades(self) -> str:
        """What the verdict rests on. An undecided cell is no evidence of any grade."""
        counts = Counter(need.basis for _, needs in self.groups for need in needs)
        return ", ".join(f"{count} {basis}" for basis, count in counts.most_common())


def standings(choice: Choice, file: FindingsFile) -> list[Standing]:
    cells = {(finding.probe, finding.sdk): finding for finding in file.findings}
    found = []
    for sdk in in_order(sdk for _, sdk in cells):
        mine = [cells.get((id, sdk)) for id in choice.must_haves]
        versions = {f.sdk_version for f in mine if f} or {f.sdk_version for f in cells.values() if f.sdk == sdk}
        found.append(Standing(sdk, " and ".join(sorted(versions))))
        for id, finding in zip(choice.must_haves, mine, strict=True):
            found[-1].add(id, finding)
    return found
