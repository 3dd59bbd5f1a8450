"""Each kind of claim is at most three clicks from the command and the output behind it."""

import json

import pytest
from support import a_finding, a_record, findings

from bakeoff.analysis import head_to_head
from bakeoff.analysis.decision import Choice
from bakeoff.core.events import Event, Usage
from bakeoff.core.exchanges import Exchange
from bakeoff.core.findings import Figure, Ran, Trial, Unfinished
from bakeoff.report.drift import Drift

SDKS = ("claude", "codex")
#: The outermost shut fold around a text.
SHUT_AROUND = """text => {
    const folds = []
    for (let at = text; at = at.parentElement.closest('details:not([open])');) folds.unshift(at)
    return folds[0]?.querySelector(':scope > summary') ?? null
}"""


def ran(name, kind=Ran, **fields):
    step = Exchange(label="Command", text=f"run {name}", output=f"output of {name}")
    return kind(label=name, options=f"# code of {name}", steps=[step], **fields)


def cell(probe, sdk, outcome="yes", name=None):
    trial = ran(name or f"{probe} {sdk}", Trial, role="obvious", holds=outcome == "yes", seen="seen")
    return a_finding(probe, sdk, outcome, trials=[trial], unfinished=[], question=f"Is it {probe}?")


def figures(sdk, name="size"):
    made = {"sdk": sdk, "sdk_version": "1", "evidence": "observed", "setup": "defaults"}
    row = {"model": "gpt-5", "responses": [Usage(input=1).model_dump()]}
    return [
        Figure(name="cost.overhead.default.prompt", value=4000, unit="bytes", ran=[ran(f"{name} {sdk}")], **made),
        Figure(name="cost.overhead.default.tools", value=4000, unit="bytes", **made),
        Figure(name="cost.ledger", rows=[row], ran=[ran(f"usage {sdk}")], **made),
        Figure(name="streaming.timeline", ran=[ran(f"timeline {sdk}")], **made),
    ]


@pytest.fixture
def folder(results, tmp_path, monkeypatch):
    left = ran("undecided", Unfinished, role="obvious", reason="it hung")
    cells = [
        *(cell(probe, sdk) for probe in ("sessions.resume", "sessions.fork") for sdk in SDKS),
        *(cell("sessions.resume", "cursor"), a_finding("sessions.fork", "cursor", "unknown", unfinished=[left])),
        *(cell("tools.allowlist", "claude"), cell("tools.allowlist", "codex", "no")),
    ]
    tried = Trial(role="obvious", label="", options="run act", holds=True, seen="", data={"told": "output of act"})
    together = [a_finding(trials=[tried]), a_finding("sessions.fork", ran=[ran("program")])]
    file = findings(*cells, together=together, figures=[figure for sdk in SDKS for figure in figures(sdk)])
    results.add_findings(file)
    (results.path / "decision.json").write_text(Choice.of("sessions.resume,sessions.fork").model_dump_json())

    shipped = [cell("tools.denylist", "claude", name="borrowed"), cell("tools.denylist", "codex", "no")]
    baseline = findings(*shipped, figures=[figure for sdk in SDKS for figure in figures(sdk, "borrowed size")])
    (tmp_path / "baseline.json").write_text(baseline.model_dump_json())
    monkeypatch.setattr(head_to_head, "BASELINE", tmp_path / "baseline.json")

    for case, fields in {"triage": {"repeat": None}, "miss": {"verdict": "infra"}, "hit": {}}.items():
        results.save(record := a_record(case=case, **fields))
        call = Event(kind="tool-call", tool="shell", call_id="1", text=f"run {case}")
        result = Event(kind="tool-result", call_id="1", text=f"output of {case}")
        events = "".join(f"{event.model_dump_json()}\n" for event in (call, result))
        (results.runs / record.id / "events.jsonl").write_text(events)

    drift = Drift.between(findings(cell("tools.allowlist", "codex", name="before")), file)
    output = {"output_type": "display_data", "data": drift.forms()}
    (results.path / "notebooks").mkdir()
    notebook = {"cells": [{"cell_type": "code", "source": "drift", "outputs": [output]}]}
    (results.path / "notebooks/08_versions.ipynb").write_text(json.dumps(notebook))
    return results


def clicks(page, name, *way):
    """Clicks what the claim offers, and then each fold that still hides the output."""
    for selector in way:
        page.locator(f"{selector} >> visible=true").first.click()
    output, count = page.get_by_text(f"output of {name}", exact=True).first, len(way)
    while summary := output.evaluate_handle(SHUT_AROUND).as_element():
        summary.click()
        count += 1
    assert output.is_visible() and page.get_by_text(f"run {name}", exact=True).first.is_visible()
    # A link must lead to where the output is, and not just anywhere.
    if page.locator(":target").count():
        assert -1 <= output.bounding_box()["y"] - page.locator(":target").bounding_box()["y"] < 1500, name
    return count


@pytest.mark.thorough
def test_clicks_from_each_kind_of_claim(folder, report):
    resume, fork = (f"#decision summary.row:has-text('sessions.{id}')" for id in ("resume", "fork"))
    ways = {
        "sessions.resume codex": [resume, "#decision a[href='#sessions.resume/codex']"],
        "undecided": [fork, "#decision a[href='#sessions.fork/cursor']"],
        "act": [resume],
        "program": [fork],
        "tools.allowlist codex": [".differences a[href='#tools.allowlist']"],
        "borrowed": [".differences a[href='#borrowed/tools.denylist']"],
        "size claude": ["text=How the tokens were measured"],
        "size codex": [".cost a"],
        "usage codex": [".cost a"],
        "timeline codex": ["nav >> text=Measurements"],
        "triage": ["text=Transcript: the log"],
        "miss": ["p:has-text('Behind these scores') >> text=The misses", "td >> text=Transcript"],
        "hit": ["text=Each run's transcript"],
        "before": [],
    }
    counted = {name: clicks(report(), name, *way) for name, way in ways.items()}
    assert max(counted.values()) <= 3 and min(counted.values()) >= 1, counted


def test_tokens_from_the_baseline_lead_to_the_baselines_run(folder, report):
    folder.findings_file.write_text(folder.findings().model_copy(update={"figures": []}).model_dump_json())
    assert clicks(report(), "borrowed size codex", "text=How the tokens were measured") == 2


def test_what_an_older_release_stored_says_that_it_has_no_commands(folder, report):
    assert "older release" not in report().content()
    old = json.loads(folder.findings_file.read_text())
    for each in (*old["findings"], *old["figures"], *old["together"]):
        for holder, name in ((each, "ran"), (each, "unfinished"), *((t, "steps") for t in each.get("trials", ()))):
            holder.pop(name, None)
    folder.findings_file.write_text(json.dumps(old))
    page = report()
    for place in ("[id='sessions.resume/codex']", "[id='sessions.fork/cursor']", "#cost-measured + *", "#decision"):
        assert "by an older release" in page.locator(place).text_content(), place
