"""What changed between two sets of findings."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup

from bakeoff.core.errors import InputError
from bakeoff.core.findings import Finding, FindingsFile
from bakeoff.core.paths import DATA
from bakeoff.report.html import Table, View, frame, in_order

if TYPE_CHECKING:
    import pandas as pd

BASELINE = DATA / "baseline" / "findings.json"
#: Prompts hold the date, the shell and the length of a path, which move their size by a few bytes.
TOLERANCE, TOLERANCE_BYTES = 0.02, 200


@dataclass(frozen=True)
class Change:
    kind: str
    name: str
    sdk: str
    old: str
    new: str
    detail: str = ""


KINDS = {
    "answer": "Changed answers",
    "lost": "Became unknown, which is not a changed answer",
    "gained": "No longer unknown",
    "figure": "Overhead figures that moved",
}


@dataclass(repr=False)
class Drift(View):
    versions: list[str]
    compared: int
    unmatched: int
    changes: list[Change] = field(default_factory=list)

    @property
    def summary(self) -> str:
        alone = f" {self.unmatched} are in only one of the two and were left out." if self.unmatched else ""
        found = f"{len(self.changes)} change{'s' * (len(self.changes) != 1)}" if self.changes else "No change"
        return f"{found} in {self.compared} cells and their overhead figures ({'; '.join(self.versions)}).{alone}"

    def groups(self) -> list[tuple[str, list[Change]]]:
        grouped = ((heading, [c for c in self.changes if c.kind == kind]) for kind, heading in KINDS.items())
        return [(heading, changes) for heading, changes in grouped if changes]

    def html(self) -> Markup:
        tables = (
            Table(heading, ["What", "SDK", "Was", "Is", "Seen now"], [list(vars(c).values())[1:] for c in changes])
            for heading, changes in self.groups()
        )
        return Markup('<p class="lead">{}</p>').format(self.summary) + Markup("").join(t.html() for t in tables)

    def text(self) -> str:
        lines = [self.summary]
        for heading, changes in self.groups():
            lines += [
                "",
                f"{heading}:",
                *(f"  {c.name} [{c.sdk}]: {c.old} -> {c.new}. {c.detail}".rstrip() for c in changes),
            ]
        return "\n".join(lines)

    def to_frame(self) -> "pd.DataFrame":
        return frame([vars(change) for change in self.changes])


def load(source: str | Path) -> FindingsFile:
    """A results folder, a findings file, or `baseline` for the one that ships with bakeoff."""
    path = Path(source).expanduser()
    if source == "baseline" and not path.exists():
        path = BASELINE
    path = path / "findings.json" if path.is_dir() else path
    if not path.is_file():
        raise InputError(
            f"There are no findings at {source}: give a folder from `bakeoff probe`, or its findings.json."
        )
    return FindingsFile.read(path)


def compare(old: FindingsFile, new: FindingsFile) -> Drift:
    before, after = ({(f.probe, f.sdk): f for f in file.findings} for file in (old, new))
    shared = [key for key in after if key in before]
    if not shared:
        raise InputError("The two results have no probe and SDK in common, so there is nothing to compare.")
    versions = {sdk: (before[id, sdk].sdk_version, after[id, sdk].sdk_version) for id, sdk in shared}
    named = [f"{sdk} {' → '.join(dict.fromkeys(versions[sdk]))}" for sdk in in_order(versions)]
    drift = Drift(named, len(shared), len(before.keys() ^ after.keys()))
    for was, now in ((before[key], after[key]) for key in shared):
        if was.outcome != now.outcome:
            kind = "lost" if now.outcome == "unknown" else "gained" if was.outcome == "unknown" else "answer"
            drift.changes.append(Change(kind, now.probe, now.sdk, _graded(was), _graded(now), now.detail))
    sizes = {(figure.name, figure.sdk): figure.value for figure in old.figures if figure.unit == "bytes"}
    for figure in new.figures:
        size = sizes.get((figure.name, figure.sdk))
        if size is not None and figure.value is not None:  # noqa: SIM102
            if abs(figure.value - size) > max(TOLERANCE * size, TOLERANCE_BYTES):
                drift.changes.append(
                    Change("figure", figure.name, figure.sdk, f"{size:,.0f} B", f"{figure.value:,.0f} B")
                )
    return drift


def _graded(finding: Finding) -> str:
    return f"{finding.outcome} ({finding.grade})"
