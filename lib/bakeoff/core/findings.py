"""What probing leaves behind: findings.json."""

import platform
from collections.abc import Collection
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from bakeoff.core.events import Evidence
from bakeoff.core.exchanges import Exchange
from bakeoff.core.stored import FORMAT, read_stored

Outcome = Literal["yes", "with-setup", "no", "unknown", "not-applicable"]
Role = Literal["obvious", "other", "control"]
_OF_STARTERS = ("together", "editing")


def here_and_now() -> dict[str, Any]:
    system = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    return {"date": f"{datetime.now(UTC):%Y-%m-%d}", "system": system}


class Ran(BaseModel):
    """What one set-up ran, and what came of it."""

    label: str
    #: The module that the worker ran. Released results of format 1 have none.
    code: str = ""
    #: The code without its imports and its `main`.
    options: str
    #: The files that were planted before the run, by path.
    given: dict[str, str] = {}
    #: The first and last 10 steps, with 1,200 characters of each text. Older results have none.
    steps: list[Exchange] = []


class Trial(Ran):
    """One set-up, run once to an answer."""

    role: Role
    holds: bool
    seen: str
    data: dict[str, Any] = {}


class Unfinished(Ran):
    """A trial that crashed, hung or said nothing either way. It has no `holds`, since that would read as a no."""

    role: Role
    reason: str


class Stamped(BaseModel):
    """A result with what decides whether it may be reused. One that lacks these never is."""

    #: A digest of the SDK's version, the code that ran, and the machine's abilities.
    conditions: str = ""
    #: The same for all that one command or one `Workbook.probe` found.
    batch: str = ""
    #: Set when our own code crashed or hung.
    error: str | None = None

    @property
    def is_settled(self) -> bool:
        return True


class Finding(Stamped):
    model_config = ConfigDict(extra="allow")

    probe: str
    sdk: str
    sdk_version: str
    outcome: Outcome
    evidence: Evidence
    detail: str
    #: When and where it was found. One that does not say takes those of its file.
    date: str = ""
    system: str = ""
    question: str = ""
    #: What counts as the obvious way and what counts as holding, for every SDK alike.
    yardstick: str = ""
    trials: list[Trial] = []
    #: None in results that were stored before these were kept.
    unfinished: list[Unfinished] | None = None
    #: For a check's finding that has no trials: the runs of the program that it was read from.
    ran: list[Ran] = []
    #: For a check of a starter: a digest of that file. Older results have none.
    starter: str = ""
    caveat: str = ""
    #: Why a run left it unknown. Older results have it only in `detail`.
    reason: str = ""
    #: Only the client's half of the question could be seen, with a stand-in for the vendor's service.
    partial: bool = False
    #: For a `documented` finding: where the vendor says so, and any options that it names.
    source: str | None = None
    options: str | None = None
    #: Those options as a whole module, which was not run.
    code: str | None = None
    #: What a live probe cost, where known.
    cost_usd: float | None = None

    @property
    def is_settled(self) -> bool:
        return self.outcome != "unknown" or self.evidence == "documented"

    @property
    def grade(self) -> str:
        return f"{self.evidence}, client only" if self.partial else self.evidence

    def outranks(self, newer: "Finding") -> bool:
        """A live answer yields only to another, and no answer yields to a live run that gave none."""
        if self.sdk_version != newer.sdk_version or self.outcome == "unknown":
            return False
        if newer.evidence == "live":
            return newer.outcome == "unknown"
        return self.evidence == "live"


class Figure(Stamped):
    """A measurement beside the matrix: a number with its unit, or a table for a picture."""

    name: str
    sdk: str
    sdk_version: str
    evidence: Evidence
    #: How the SDK was set up. Released results of format 1 do not say.
    setup: str = ""
    value: float | None = None
    unit: str = ""
    rows: list[dict[str, Any]] = []
    #: What was run to measure it. Where one run gave several figures, the first has it. Older results have none.
    ran: list[Ran] = []


class FindingsFile(BaseModel):
    format: int = FORMAT
    #: Of the latest probing.
    date: str = ""
    system: str = ""
    findings: list[Finding]
    figures: list[Figure] = []
    #: What `bakeoff check` found of each SDK's starter: the must-haves as they hold together, in one program.
    together: list[Finding] = []
    #: The same for its starter that edits, which is another program.
    editing: list[Finding] = []
    #: Outside the matrix: a cell's latest result if an earlier one outranks it, and live ones of other SDK versions.
    set_aside: list[Finding] = []

    def model_post_init(self, _context: object) -> None:
        for finding in (*self.findings, *self.of_starters, *self.set_aside):
            finding.date, finding.system = finding.date or self.date, finding.system or self.system

    @classmethod
    def read(cls, path: Path) -> "FindingsFile":
        return read_stored(cls, path)

    @property
    def by_starter(self) -> dict[str, list[Finding]]:
        return {"the starter": self.together, "the starter that edits": self.editing}

    @property
    def of_starters(self) -> list[Finding]:
        return [*self.together, *self.editing]

    def of_versions(self, versions: Collection[tuple[str, str]]) -> "FindingsFile":
        """Each is an SDK's name with a version."""
        kept = {
            name: [each for each in getattr(self, name) if (each.sdk, each.sdk_version) in versions]
            for name in ("findings", "figures", *_OF_STARTERS)
        }
        return self.model_copy(update=kept)

    def errors(self) -> list[str]:
        current = {(f.probe, f.sdk, f.sdk_version) for f in self.findings}
        latest = [*self.findings, *(f for f in self.set_aside if (f.probe, f.sdk, f.sdk_version) in current)]
        probes = [f"The probe {f.probe} failed for {f.sdk}: {f.error}" for f in latest if f.error]
        return probes + [f"The figure {f.name} failed for {f.sdk}: {f.error}" for f in self.figures if f.error]

    def updated(self, newer: "FindingsFile") -> "FindingsFile":
        """With the newer cells in place of the ones that they repeat, unless those are better evidence."""
        findings = {(finding.probe, finding.sdk): finding for finding in self.findings}
        aside = {(f.probe, f.sdk, f.sdk_version): f for f in self.set_aside}
        for new in newer.findings:
            cell = new.probe, new.sdk
            old, waiting = findings.get(cell), aside.pop((*cell, new.sdk_version), None)
            if old and old.sdk_version != new.sdk_version:
                if old.evidence == "live":
                    aside[*cell, old.sdk_version] = old
                old = waiting
            if old and old.outranks(new):
                findings[cell], aside[*cell, new.sdk_version] = old, new
            else:
                findings[cell] = new
        # An error is news only in the run in which it happened.
        kept = [
            figure for figure in self.figures if not (figure.error and any(f.sdk == figure.sdk for f in newer.figures))
        ]
        figures = {(figure.name, figure.sdk): figure for figure in (*kept, *newer.figures)}
        merged: dict[str, dict[Any, Any]] = {"findings": findings, "figures": figures, "set_aside": aside}
        for name in _OF_STARTERS:
            merged[name] = {(f.probe, f.sdk): f for f in (*getattr(self, name), *getattr(newer, name))}
        return newer.model_copy(update={name: list(cells.values()) for name, cells in merged.items()})
