"""A comparison of two sets of findings, as a page and as text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from markupsafe import Markup

from bakeoff.analysis.drift import Change, Comparison, cells, compare
from bakeoff.core.findings import Finding, FindingsFile
from bakeoff.report.html import Table, View, frame, part
from bakeoff.report.measurements import measurements

if TYPE_CHECKING:
    import pandas as pd

KINDS = {
    "answer": "Changed answers",
    "lost": "Became unknown, which is not a changed answer",
    "gained": "No longer unknown",
    "figure": "Overhead figures that moved",
}


#: After an upgrade on another machine every cell may differ, and each has about 20 kB behind it.
_MOST_WITH_EVIDENCE = 40


@dataclass(repr=False)
class Drift(Comparison, View):
    files: tuple[FindingsFile, ...] = ()

    @classmethod
    def between(cls, old: FindingsFile, new: FindingsFile) -> "Drift":
        return cls(**vars(compare(old, new)), files=(old, new))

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
        changes = [change for _, changes in self.groups() for change in changes if self.files]
        sides = [(file, cells(file)) for file in self.files]
        folds = (
            part("before_and_after", f"{change.name} [{change.sdk}]", *(_behind(change, *side) for side in sides))
            for change in changes[:_MOST_WITH_EVIDENCE]
        )
        more = [f"What ran is shown for the first {_MOST_WITH_EVIDENCE} changes. Each findings.json has the rest."]
        rest = part("notices", more * (len(changes) > _MOST_WITH_EVIDENCE))
        lead = Markup('<p class="lead">{}</p>').format(self.summary)
        return Markup("").join([lead, *(table.html() for table in tables), *folds, rest])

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


def _behind(change: Change, file: FindingsFile, found: Mapping[tuple[str, str], Finding]) -> Markup:
    if change.kind == "figure":
        # One run gives the figures whose names differ only in their last part.
        return measurements([f for f in file.figures if f.sdk == change.sdk], change.name.rpartition(".")[0] + ".")
    return part("cards", [found[change.name, change.sdk]])
