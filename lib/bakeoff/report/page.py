"""report.html: one file, from one or several results folders."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from markupsafe import Markup

from bakeoff.analysis.decision import DEFAULT_PRESET, Choice, was_run
from bakeoff.analysis.order import in_order
from bakeoff.core import registry
from bakeoff.core.errors import InputError
from bakeoff.core.findings import Finding, FindingsFile
from bakeoff.core.inert import well_formed
from bakeoff.core.phrases import listed
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.core.stored import write_atomically
from bakeoff.isolation.redact import Redactor
from bakeoff.report.borrowed import borrowed
from bakeoff.report.contents import Contents
from bakeoff.report.cost_section import cost_section
from bakeoff.report.cost_words import Monthly
from bakeoff.report.decision import preset_table
from bakeoff.report.decision_words import root_causes
from bakeoff.report.export import as_csv, is_behind
from bakeoff.report.findings import Findings
from bakeoff.report.html import part, question, style, templates, title
from bakeoff.report.lacks import lacks
from bakeoff.report.measurements import measurements
from bakeoff.report.notebook import Block, ExecutedNotebook
from bakeoff.report.run_sections import RunSections, Section

_NOTEBOOK_BYTES = 3_000_000
_MOST_NOTICES = 5
_OFFLINE = (
    "Offline, the real SDKs ran against a scripted model. That shows what each harness does, and nothing about a "
    "vendor's model, latency or bill."
)
_BEHIND_PLOTS = Markup('<p class="soft">What was run for the figures and plots of the notebooks.</p>')
_SIMULATED = " Without a key, the local agent of {} is simulated or only documented."


def write_report(folders: Sequence[ResultsFolder], out: ResultsFolder) -> Path:
    contents = Contents()
    for folder in folders:
        contents.add(folder)
    if not (contents.findings.findings or contents.records or contents.notebooks):
        raise InputError(f"There are no results in {folders[0].path}. {' '.join(contents.damaged[:1])}".strip())
    redactor = Redactor({"<results>": str(out.path), "<folder>": str(Path.cwd())})
    for folder in folders:
        redactor = redactor.also({"<results>": str(folder.path)})
    path = out.path / "report.html"
    write_atomically(path, redactor.markup(_render(contents)))
    if [folder.path for folder in folders] == [out.path]:
        _catch_up(contents, out)
    return path


def _catch_up(contents: Contents, folder: ResultsFolder) -> None:
    """The folder's other views of its records, which later runs and probes would leave saying something else."""
    table = folder.path / "runs.csv"
    if table.exists() or any(record.repeat for record in contents.records.values()):
        rows = well_formed(as_csv(contents.records.values()))
        if rows and not (table.exists() and table.read_bytes() == rows.encode()):
            write_atomically(table, rows)
    sources = folder.findings_file, folder.path / "workload.json"
    behind = any(is_behind(folder.path / "decision.md", source) for source in sources if source.exists())
    if contents.choice and contents.findings.findings and behind:
        contents.decision(contents.choice).write_record(folder)


def _render(contents: Contents) -> str:
    findings, records, runs = Findings(contents.findings), list(contents.records.values()), RunSections(contents)
    heading, sections = "CI-failure triage through agent SDKs", []
    if contents.own_tasks:
        heading = f"Agents on your cases: {listed(contents.own_tasks)}"
    warnings, opening = [*_mixed_versions(contents), *runs.not_run()[:_MOST_NOTICES]], Markup()
    decision = None
    if findings.sdks:
        heading, current = "What the agent SDKs really do", contents.current
        monthly = Monthly(findings.sdks, current.figures, contents.assumed)
        if costs := monthly.measured:
            opening = part("cost", monthly.text, "cost")
            sections.append(cost_section(monthly, contents.notebooks))
        choice = contents.choice or Choice.of(DEFAULT_PRESET)
        if contents.choice or {finding.probe for finding in current.findings} >= set(choice.must_haves):
            heading, decision = f"Which agent SDK? {choice.title}", contents.decision(choice)
            brief = decision.on_the_page(Findings(current).at_a_glance(), lacks(contents, decided=True))
            opening = Markup('<div id="decision">{}</div>').format(brief)
            sections += borrowed(decision)
            sections.append(Section.of("situations", "Other situations", preset_table(current, addressed=True)))
        warnings += _not_run(current, " ".join(decision.obstacles if decision else ()))
        sections.append(Section("matrix", "The matrix", findings.html(addressed=True)))
        sections.append(Section.of("traps", "Traps and their fixes", findings.traps(addressed=True)))
        # The cost section shows its own, but needs more of them than may be here.
        if figures := [figure for figure in current.figures if not (costs and figure.name.startswith("cost."))]:
            sections.append(Section("measurements", "Measurements", _BEHIND_PLOTS + measurements(figures)))
    sections += runs.sections()
    if not (decision or contents.own_tasks):
        opening += part("lacks", lacks(contents, decided=False))

    # Above the decision and the scores, which were made without these files.
    more = len(contents.damaged) - _MOST_NOTICES
    warnings += contents.damaged[:_MOST_NOTICES] + [f"And {more} more."] * (more > 0)
    notices: list[str] = []
    notebooks = _notebooks(contents)
    facts = _facts(contents.findings, records)
    if "offline" in facts[0][1].lower() and not decision:
        shown = {*findings.sdks, *(record.sdk for record in records)}
        simulated = [s.title for s in registry.known().values() if s.name in shown and s.offline_evidence != "observed"]
        notices.append(_OFFLINE + "".join(map(_SIMULATED.format, simulated)))
    values = {"heading": heading, "facts": facts, "opening": opening, "sections": sections, "notebooks": notebooks}
    return templates().get_template("report.html").render(style=style(), warnings=warnings, notices=notices, **values)


def _mixed_versions(contents: Contents) -> Iterator[str]:
    for sdk, (*older, latest) in contents.versions.items():
        if older:
            yield (
                f"Some cells of {title(sdk)} are from {', '.join(older)}. The matrix marks each cell's version, and a "
                f"decision uses only {latest}, which was probed last."
            )


def _not_run(file: FindingsFile, said: str) -> Iterator[str]:
    """A question with no finished trial, as when a package is missing. `said` is what the decision says already."""
    undecided: dict[str, list[Finding]] = defaultdict(list)
    for finding in file.findings:
        if finding.outcome == "unknown" and was_run(finding) and not (finding.trials or finding.error):
            undecided[finding.sdk].append(finding)
    for sdk in in_order(undecided):
        causes = root_causes(undecided[sdk])
        unsaid = [cause for cause in causes if f"{title(sdk)} could not be run here: {cause}" not in said]
        if unsaid:
            yield (
                f"{title(sdk)} could not be run here on {len(unsaid)} question{'s' * (len(unsaid) > 1)}, which is not "
                f"a no: {'; '.join(list(dict.fromkeys(unsaid))[:3])}."
            )


def _notebooks(contents: Contents) -> list[ExecutedNotebook]:
    questions = {finding.probe: question(finding) for finding in contents.findings.findings}
    notebooks, room = [], _NOTEBOOK_BYTES
    for name, executed in sorted(contents.notebooks.items()):
        notebook = executed.with_current(questions) if questions else executed
        if notebook.size > room:
            notebook = replace(
                notebook, blocks=[Block("text", f"notebooks/{name}.ipynb is too large to include here.")]
            )
        notebooks.append(notebook)
        room -= notebook.size
    return notebooks


def _facts(findings: FindingsFile, records: list[Record]) -> list[tuple[str, str]]:
    results: list[Finding | Record] = [*findings.findings, *records]
    live = {result.evidence == "live" for result in results if result.evidence != "documented"}
    mode = (
        "Live and offline; see each result" if len(live) > 1 else "Live" if True in live else "Offline, scripted model"
    )
    versions = {(result.sdk, result.sdk_version) for result in results}
    dates = sorted(
        filter(None, {*(finding.date for finding in findings.findings), *(record.started[:10] for record in records)})
    )
    systems = sorted({finding.system for finding in findings.findings} - {""})
    return [
        ("Mode", mode),
        *(
            (title(sdk), ", ".join(sorted(v for s, v in versions if s == sdk)))
            for sdk in in_order(s for s, _ in versions)
        ),
        ("Date", " to ".join(dict.fromkeys(dates[:1] + dates[-1:])) or "unknown"),
        *([("System", "; ".join(systems))] if systems else []),
    ]
