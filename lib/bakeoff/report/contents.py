"""What one or several results folders hold, taken together."""

import re
from dataclasses import dataclass, field

from bakeoff.analysis import loop
from bakeoff.analysis.bill import Assumed
from bakeoff.analysis.decision import Choice
from bakeoff.core.errors import InputError
from bakeoff.core.findings import FindingsFile
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.report.decision import Decision
from bakeoff.report.notebook import ExecutedNotebook, StoredNotebook

#: A sweep gives a run the same id in every folder, so its start is part of what names it.
RunKey = tuple[str, str]


def key(record: Record) -> RunKey:
    return record.id, record.started


@dataclass
class Contents:
    """Where two folders have the same cell, run or notebook, the later folder's counts."""

    findings: FindingsFile = field(default_factory=lambda: FindingsFile(findings=[]))
    of_loop: FindingsFile = field(default_factory=lambda: FindingsFile(findings=[]))
    records: dict[RunKey, Record] = field(default_factory=dict)
    folders: dict[RunKey, ResultsFolder] = field(default_factory=dict)
    notebooks: dict[str, ExecutedNotebook] = field(default_factory=dict)
    choice: Choice | None = None
    assumed: Assumed = field(default_factory=Assumed)
    _read: list[ResultsFolder] = field(default_factory=list)

    def add(self, folder: ResultsFolder) -> None:
        if not any(path.exists() for path in (folder.findings_file, folder.runs, folder.path / "notebooks")):
            raise InputError(f"{folder.path} is not a results folder: give the --out of an earlier command.")
        # A new one, which knows of no damage that has since been mended.
        self._read.append(folder := ResultsFolder(folder.path))
        if folder.findings_file.exists():
            self.findings = self.findings.updated(folder.findings())
        self.of_loop = self.of_loop.updated(loop.stored_in(folder))
        self.choice = folder.read(Choice, folder.path / "decision.json") or self.choice
        self.assumed = Assumed.stored_in(folder) or self.assumed
        for record in folder.records():
            # The page does not show these for a sweep, and there may be ten thousand.
            if record.repeat:
                record.options, record.actions = "", {}
            self.records[key(record)], self.folders[key(record)] = record, folder
        for path in folder.path.glob("notebooks/*.ipynb"):
            if stored := folder.read(StoredNotebook, path):
                self.notebooks[path.stem] = ExecutedNotebook.of(path.stem, stored)

    def decision(self, choice: Choice) -> Decision:
        return Decision(choice, self.current, of_loop=self.of_loop, assumed=self.assumed)

    @property
    def damaged(self) -> list[str]:
        """A line about each damaged file that has been met so far."""
        where = "In {}: " * (len(self._read) > 1)
        return [where.format(folder.path.name) + line for folder in self._read for line in folder.damaged.values()]

    @property
    def own_tasks(self) -> list[str]:
        """The names of its tasks, if it holds nothing of the comparison of SDKs and no triage."""
        tasks = {record.task or "" for record in self.records.values()}
        return [] if self.findings.findings or self.notebooks or "" in tasks else sorted(tasks)

    @property
    def versions(self) -> dict[str, list[str]]:
        """Each SDK's versions among the findings, with the one that was probed last at the end."""
        found: dict[str, list[str]] = {}
        latest_first = sorted(self.findings.findings, key=lambda f: (f.date, _numbers(f.sdk_version)), reverse=True)
        for sdk, version in dict.fromkeys((finding.sdk, finding.sdk_version) for finding in latest_first):
            found.setdefault(sdk, []).insert(0, version)
        return found

    @property
    def current(self) -> FindingsFile:
        """One version of each SDK, since a decision must not rest on what no single version does."""
        return self.findings.of_versions({(sdk, versions[-1]) for sdk, versions in self.versions.items()})


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
