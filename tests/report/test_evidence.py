"""From a claim on the page to the command and the output behind it."""

import json
import re
import shutil

import pytest
from support import ROOT, a_finding, a_record, findings

from bakeoff import InputError
from bakeoff.analysis.decision import Choice
from bakeoff.analysis.drift import BASELINE
from bakeoff.core.events import Event
from bakeoff.core.exchanges import Exchange
from bakeoff.core.findings import Trial
from bakeoff.core.record import CheckRun, Verification
from bakeoff.core.results import ResultsFolder
from bakeoff.report.dashboard import Dashboard
from bakeoff.report.findings import Findings
from bakeoff.report.triage import Triage

FORMAT_1 = ROOT / "tests/format-1"
FIXED = "20261225-213440-codex-fc2c78"


def store(results, record, output="1 failed", log="FAILED test_total"):
    results.save(record)
    events = [
        Event(kind="prompt", text=log),
        Event(kind="tool-call", tool="shell", call_id="1", text="pytest -x"),
        Event(kind="tool-result", call_id="1", text=output, exit_code=1),
    ]
    (results.runs / record.id / "events.jsonl").write_text("".join(f"{e.model_dump_json()}\n" for e in events))
    return record


def test_a_must_have_leads_to_its_command_in_three_keystrokes_or_clicks(report, results):
    step = Exchange(label="Command", text="printenv KEY", output="<b>no such variable", exit_code=1)
    probed = Trial(role="obvious", label="defaults", options="", holds=True, seen="hidden", steps=[step])
    checked = probed.model_copy(update={"options": "sh look.sh", "data": {"told": "Permission denied"}})
    results.add_findings(findings(a_finding(trials=[probed]), together=[a_finding(trials=[checked])]))
    (results.path / "decision.json").write_text(Choice.of("sessions.resume").model_dump_json())
    for act in (lambda target: target.click(), lambda target: target.press("Enter")):
        page = report()
        output = page.get_by_text("<b>no such variable")
        assert not output.is_visible()
        act(page.locator("#decision summary.row"))
        act(page.get_by_role("link", name="What the probe ran"))
        act(page.locator(":target").get_by_text("Commands and output"))
        assert output.is_visible() and page.get_by_text("printenv KEY").is_visible()
    for place in (page.locator(":target"), page.locator("#decision")):
        place.get_by_text("What the check of the starter tried").click()
        assert place.get_by_text("Permission denied").is_visible()


@pytest.mark.slow
def test_every_address_is_unique_and_opens_its_target(report, results):
    shutil.copy(BASELINE, results.create().findings_file)
    page = report(FORMAT_1, results.path)
    ids = page.eval_on_selector_all("[id]", "all => all.map(each => each.id)")
    links = page.eval_on_selector_all("a[href^='#']", "all => all.map(each => each.hash.slice(1))")
    assert len(ids) == len(set(ids)) and set(links) <= set(ids)
    assert {f"{f.probe}/{f.sdk}" for f in results.findings().findings} <= set(ids)
    for address in ("tools.allowlist", "permissions.keys-hidden/codex", f"run-{FIXED}", "notebook-08_versions"):
        target = page.locator(f"[id='{address}']")
        assert not target.is_visible()
        page.goto(f"{(results.path / 'report.html').as_uri()}#{address}")
        target.wait_for(timeout=10_000)
        assert 0 <= target.bounding_box()["y"] < page.viewport_size["height"]


@pytest.mark.slow
def test_a_triage_has_its_gates_audit_and_patch_beside_notebooks(report):
    page = report(FORMAT_1)
    assert page.get_by_role("cell", name="side-effects").is_visible()
    page.get_by_role("link", name="Transcript: the log").click()
    run = page.locator(".run[open]")
    run.get_by_text("with the excerpt of the log").click()
    [prompt] = [e.text for e in ResultsFolder(FORMAT_1).events(FIXED) if e.kind == "prompt"]
    for text in (prompt[-200:].strip(), "python test_calc.py", "The audit, by Claude", "The fix, by", "diff --git"):
        assert text in run.inner_text()


@pytest.mark.thorough
def test_a_live_run_on_loopback_beside_an_offline_one(report, results, project, vendor, bakeoff):
    key = vendor().key
    options = [f"--repo={project.repo}", f"--log={project.log}", f"--test-command={project.test_command}"]
    assert bakeoff("triage", "--sdk=codex", "--live", *options, f"--out={results.path}")[0] == 0
    page = report()
    page.get_by_role("link", name="Transcript: the log").click()
    shown = page.locator(".run[open]").inner_text()
    assert "Verification, by our own runs" in shown and "exit code 1" in shown and "Offline" not in shown
    assert page.locator(".facts dd").first.inner_text() == "Live" and key not in page.content()
    assert "Live and offline" in report(FORMAT_1, results.path).locator(".facts").inner_text()


def test_a_miss_leads_to_its_transcript(report, results):
    records = [store(results, a_record(case="right")), store(results, a_record(case="x", verdict="infra"), "OOM")]
    page = report()
    page.get_by_role("link", name="Transcript", exact=True).click()
    assert page.get_by_text("OOM", exact=True).is_visible()
    dashboard = Dashboard(records, results=results)
    assert "OOM" in dashboard.transcript("x").html() and "OOM" not in dashboard.transcript("claude-right").html()
    assert "OOM" in Triage(records, results).transcript("claude").html()
    for wrong in (lambda: dashboard.transcript("other"), lambda: Triage(records, results).transcript("codex")):
        with pytest.raises(InputError):
            wrong()


def test_the_newest_triages_are_in_full_and_the_rest_listed(report, results):
    for day in range(1, 9):
        store(results, a_record(case=f"day{day}", repeat=None, started=f"2026-01-0{day}"))
    page = report()
    assert page.locator("h2", has_text="Triage:").all_inner_texts() == [f"Triage: day{n}" for n in range(8, 2, -1)]
    assert page.get_by_role("link", name="Transcript", exact=True).count() == 2


@pytest.mark.slow
def test_ten_thousand_runs_make_a_small_page(results, bakeoff):
    events = "".join(f"{Event(kind='text', text='<' * 9000).model_dump_json()}\n" for _ in range(3))
    fields = a_record(verdict="infra").model_dump(mode="json")
    for number in range(10_000):
        folder = results.runs / f"run{number}"
        folder.mkdir(parents=True)
        (folder / "run.json").write_text(json.dumps(fields | {"id": folder.name, "case": f"{number:05}"}))
        if number < 200:
            (folder / "events.jsonl").write_text(events)
    assert bakeoff("report", results.path)[0] == 0
    page = (results.path / "report.html").read_text()
    assert len(page) < 2_500_000 and "of the 10,000 runs" in page and "bakeoff show results/runs/run99<" in page


def test_show_prints_all_of_a_run_and_no_control_character(results, bakeoff):
    check = CheckRun(commit="abc", purpose="the suspect", exit_code=2, output="our own run")
    record = a_record(verification=Verification(result="confirmed", detail="It fails", runs=[check]))
    store(results, record, "x" * 9000 + "\x1b[2J\n::error::forged")
    code, out, _ = bakeoff("show", results.runs / record.id)
    assert code == 0 and "\x1b" not in out and "\n::" not in out
    for text in ("FAILED test_total", "$ pytest -x", "x" * 9000, "the suspect, exit code 2", "our own run"):
        assert text in out
    out = bakeoff("show", FORMAT_1 / "runs" / FIXED)[1]
    assert all(text in out for text in ("passed  side-effects", "== Audit of shop", "| diff --git"))
    (results.runs / record.id / "run.json").unlink()
    assert "not finished" in (out := bakeoff("show", results.runs / record.id)[1]) and "pytest -x" in out
    code, _, errors = bakeoff("show", FORMAT_1)
    assert code == 2 and f"runs/{FIXED}" in errors


def test_a_cell_names_each_starter_that_was_checked():
    file = findings(
        a_finding(), together=[a_finding(detail="Held.")], editing=[a_finding(outcome="no", detail="Broke.")]
    )
    said = re.findall(r"<p>In ([a-z ]+): .*?(Held|Broke)", Findings(file).html())
    assert said == [("the starter", "Held"), ("the starter that edits", "Broke")]
