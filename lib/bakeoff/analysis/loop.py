"""What an agent loop leaves you to build, of the things that you ask of a harness."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

from bakeoff.analysis.decision import question_of, was_run
from bakeoff.analysis.drift import BASELINE
from bakeoff.core.findings import Finding, FindingsFile
from bakeoff.core.results import ResultsFolder

#: The SDK that stands for loops.
LOOP = "openai-agents"
#: The question that shows whether an SDK confines commands at all.
CONFINES = "permissions.outside-write-blocked"
#: These ask what a sandbox does. Until one is shown to confine, a `yes` is true of nothing.
_OF_A_SANDBOX = {
    CONFINES,
    "permissions.can-commit",
    "permissions.cannot-plant-config",
    "permissions.credentials-unreadable",
    "permissions.edits-but-not-workflows",
    "permissions.escalation-refused",
    "permissions.keys-hidden",
    "permissions.missing-sandbox-stops",
    "permissions.network-blocked",
    "permissions.node-output-survives",
    "permissions.one-host-allowed",
    "permissions.outside-read-blocked",
    "permissions.repo-cannot-loosen-sandbox",
    "permissions.tests-can-cache",
    "permissions.tests-can-listen",
    "permissions.tests-can-use-threads",
    "permissions.tests-run-read-only",
}

Left = Literal["nothing", "set-up", "sandbox", "all", "not shown"]


def beside(folder: ResultsFolder) -> ResultsFolder:
    """Where the loop's cells go when it is not a column, so that the comparison stays that of the SDKs chosen."""
    return folder.part("loop")


def stored_in(folder: ResultsFolder) -> FindingsFile:
    """The loop's findings in a results folder, whether or not it is a column there."""
    file = beside(folder).findings().updated(folder.findings())
    return file.model_copy(update={"findings": [finding for finding in file.findings if finding.sdk == LOOP]})


@cache
def _shipped() -> FindingsFile:
    return FindingsFile.read(BASELINE)


@dataclass(frozen=True)
class Item:
    probe: str
    question: str
    left: Left
    finding: Finding | None
    #: The finding is the baseline's.
    borrowed: bool


class Remainder:
    """From `own` findings. The baseline fills their gaps, unless it is of another version."""

    def __init__(self, ids: Sequence[str], own: FindingsFile, baseline: FindingsFile | None = None) -> None:
        files = own, baseline or _shipped()
        mine, shipped = ([finding for finding in file.findings if finding.sdk == LOOP] for file in files)
        latest = max(reversed(mine or shipped), key=lambda finding: finding.date, default=None)
        self.version = latest.sdk_version if latest else ""
        self._own = self._by_probe(mine)
        self._cells = self._by_probe(shipped) | self._own
        self.items = [self.item(id) for id in ids]

    def _by_probe(self, findings: Iterable[Finding]) -> dict[str, Finding]:
        return {finding.probe: finding for finding in findings if finding.sdk_version == self.version}

    def item(self, id: str) -> Item:
        finding = self._cells.get(id)
        return Item(id, question_of(id, finding), self._left(id), finding, bool(finding) and id not in self._own)

    def having(self, *left: Left) -> list[Item]:
        return [item for item in self.items if item.left in left]

    def meets(self, ids: Iterable[str]) -> bool:
        return all(self._left(id) in ("nothing", "set-up") for id in ids)

    @property
    def enough(self) -> bool:
        return self.meets(item.probe for item in self.items)

    def _left(self, id: str) -> Left:
        alone = _left_by(self._cells.get(id))
        if id not in _OF_A_SANDBOX or _left_by(self._cells.get(CONFINES)) == "nothing":
            return alone
        cell = self._cells.get(CONFINES)
        return "sandbox" if cell and cell.is_settled and cell.outcome != "not-applicable" else "not shown"


def _left_by(finding: Finding | None) -> Left:
    """By the rules of a decision: a vendor's word can rule out, and only a run can rule in."""
    if finding and finding.outcome == "no" and not finding.partial:
        return "all"
    if finding and finding.outcome in ("yes", "with-setup") and was_run(finding):
        return "nothing" if finding.outcome == "yes" else "set-up"
    return "not shown"
