"""report.html: one file, from one or several results folders."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from markupsafe import Markup

from bakeoff.analysis.decision import DEFAULT_PRESET, Choice
from bakeoff.analysis.order import by_contender, in_order
from bakeoff.core import registry
from bakeoff.core.errors import InputError
from bakeoff.core.findings import Finding, FindingsFile
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.core.stored import Damaged, read_stored, write_atomically
from bakeoff.isolation.redact import Redactor
from bakeoff.report.dashboard import Dashboard
from bakeoff.report.decision import Decision, preset_table
from bakeoff.report.findings import Findings
from bakeoff.report.html import View, style, templates, title
from bakeoff.report.notebook import ExecutedNotebook
from bakeoff.report.triage import Triage

#: Leaves the rest of the page well inside 5 MB.
_NOTEBOOK_BYTES = 3_500_000
_MOST_CASES = 6
_OFFLINE = (
    "Offline, the real SDKs ran against a scripted model. That shows what each harness does, and nothing about a "
    "vendor's model, latency or bill."
)
_SIMULATED = " Without a key, the local agent of {} is simulated or only documented."


@dataclass
class Contents:
    """What the folders hold. Where two have the same cell, run or notebook, the later folder's counts."""

    findings: FindingsFile = field(default_factory=lambda: FindingsFile(findings=[]))
    records: dict[tuple[str, str], Record] = field(default_factory=dict)
    notebooks: dict[str, ExecutedNotebook] = field(default_factory=dict)
    choice: Choice | None = None
    notices: list[str] = field(default_factory=list)

    def add(self, folder: ResultsFolder) -> None:
        if not any(path.exists() for path in (folder.findings_file, folder.runs, folder.path / "notebooks")):
            raise InputError(f"{folder.path} is not a results folder: give the --out of an earlier command.")
        if folder.findings_file.exists():
            self.findings = self.findings.updated(folder.findings())
        if (folder.path / "decision.json").exists():
            self.choice = read_stored(Choice, folder.path / "decision.json")
        for record in folder.records(self.notices):
            # The page does not show these for a sweep, and there may be ten thousand.
            if record.repeat:
                record.options, record.actions = "", {}
            self.records[record.id, record.started] = record
        for path in folder.path.glob("notebooks/*.ipynb"):
            try:
                self.notebooks[path.stem] = ExecutedNotebook.read(path)
            except Damaged as error:
                self.notices.append(str(error))


def write_report(folders: Sequence[ResultsFolder], out: ResultsFolder) -> Path:
    contents = Contents()
    for folder in folders:
        contents.add(folder)
    if not (contents.findings.findings or contents.records or contents.notebooks):
        raise InputError(f"There are no results in {folders[0].path}. {' '.join(contents.notices[:1])}".strip())
    redactor = Redactor({"<results>": str(out.path), "<folder>": str(Path.cwd())})
    for folder in folders:
        redactor = redactor.also({"<results>": str(folder.path)})
    path = out.path / "report.html"
    write_atomically(path, redactor.markup(_render(contents, out)))
    return path


def _render(contents: Contents, out: ResultsFolder) -> str:
    findings, records = Findings(contents.findings), list(contents.records.values())
    sections: list[tuple[str, Markup]] = []

    def section(name: str, *views: View) -> None:
        sections.append((name, Markup("").join(view.html() for view in views)))

    heading = "CI-failure triage through agent SDKs"
    if findings.sdks:
        choice = contents.choice or Choice.of(DEFAULT_PRESET)
        probed = {finding.probe for finding in contents.findings.findings}
        if contents.choice or probed >= set(choice.must_haves):
            heading = f"Which agent SDK? {choice.title}"
            section("The decision", Decision(choice, contents.findings))
            section("Other situations", preset_table(contents.findings))
        else:
            heading = "What the agent SDKs really do"
        section("The matrix", findings)
        section("Traps and their fixes", findings.traps())
    for case, runs in list(_latest_triages(records).items())[:_MOST_CASES]:
        triage = Triage(runs, out)
        section(
            f"Triage: {case}",
            triage,
            *([] if contents.notebooks else [triage.gates(), triage.follow_up(), triage.cost()]),
        )
    if swept := [record for record in records if record.repeat and record.role == "triage"]:
        dashboard = Dashboard(swept)
        section(
            "Agreement over many cases", dashboard, dashboard.paired(), dashboard.plot_confusion(), dashboard.failures()
        )
    opening = sections.pop(0)[1] if sections and sections[0][0] == "The decision" else ""

    notices = contents.notices[:5] + [f"And {len(contents.notices) - 5} more."] * (len(contents.notices) > 5)
    notebooks, size = [], 0
    for name, notebook in sorted(contents.notebooks.items()):
        if size + notebook.size > _NOTEBOOK_BYTES:
            notices.append(f"notebooks/{name}.ipynb is too large to include here.")
        else:
            notebooks.append(notebook)
            size += notebook.size
    facts = _facts(contents.findings, records)
    if "offline" in facts[0][1].lower():
        shown = {*findings.sdks, *(record.sdk for record in records)}
        simulated = [s.title for s in registry.sdks().values() if s.name in shown and s.offline_evidence != "observed"]
        notices.append(_OFFLINE + "".join(map(_SIMULATED.format, simulated)))
    values = {"heading": heading, "facts": facts, "opening": opening, "sections": sections, "notices": notices}
    return templates().get_template("report.html").render(style=style(), notebooks=notebooks, **values)


def _latest_triages(records: list[Record]) -> dict[str, list[Record]]:
    """For each case that was triaged outside a sweep, each contender's newest run with its audit and fix."""
    newest = {
        (record.case, record.contender): record
        for record in sorted(records, key=lambda record: record.started)
        if record.role == "triage" and not record.repeat
    }
    shown = {record.id for record in newest.values()}
    following = [record for record in records if record.parent in shown]
    cases: dict[str, list[Record]] = {case: [] for case, _ in newest}
    for run in by_contender(newest.values()):
        cases[run.case] += [run, *(record for record in following if record.parent == run.id)]
    return cases


def _facts(findings: FindingsFile, records: list[Record]) -> list[tuple[str, str]]:
    results: list[Finding | Record] = [*findings.findings, *records]
    live = {result.evidence == "live" for result in results if result.evidence != "documented"}
    mode = (
        "Live and offline; see each result" if len(live) > 1 else "Live" if True in live else "Offline, scripted model"
    )
    versions = {(result.sdk, result.sdk_version) for result in results}
    dates = sorted(filter(None, {findings.date, *(record.started[:10] for record in records)}))
    return [
        ("Mode", mode),
        *(
            (title(sdk), ", ".join(sorted(v for s, v in versions if s == sdk)))
            for sdk in in_order(s for s, _ in versions)
        ),
        ("Date", " to ".join(dict.fromkeys(dates[:1] + dates[-1:])) or "unknown"),
        *([("System", findings.system)] if findings.system else []),
    ]
