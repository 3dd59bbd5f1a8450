"""A comparison of two sets of findings, as a page and as text."""

from typing import TYPE_CHECKING

from markupsafe import Markup

from bakeoff.analysis.drift import Change, Comparison, compare
from bakeoff.core.findings import FindingsFile
from bakeoff.report.html import Table, View, frame

if TYPE_CHECKING:
    import pandas as pd

KINDS = {
    "answer": "Changed answers",
    "lost": "Became unknown, which is not a changed answer",
    "gained": "No longer unknown",
    "figure": "Overhead figures that moved",
}


class Drift(Comparison, View):
    @classmethod
    def between(cls, old: FindingsFile, new: FindingsFile) -> "Drift":
        return cls(**vars(compare(old, new)))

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
