"""The page says what the records say now, and keeps unlike results apart."""

import json

import pytest
from support import a_finding, a_record, findings

from bakeoff.analysis.decision import Choice
from bakeoff.core.results import ResultsFolder
from bakeoff.report.decision import Decision, preset_table
from bakeoff.report.findings import Findings
from bakeoff.report.html import Table


def choose(results, must_haves):
    (results.create().path / "decision.json").write_text(Choice.of(must_haves).model_dump_json())


@pytest.mark.slow
@pytest.mark.parametrize("has_metadata", [True, False])
def test_a_notebooks_old_decision_does_not_stand_beside_the_new(report, results, has_metadata):
    old = findings(a_finding(detail="Outdated."))
    views = [Decision(Choice.of("sessions.resume"), old), Findings(old), Findings(old).explain("sessions.resume")]
    views += [preset_table(old), Table("", ["Mine"], [["My own table"]])]
    outputs = [{"output_type": "display_data", "data": view.forms(), "metadata": view.metadata()} for view in views]
    outputs = outputs if has_metadata else [output | {"metadata": {}} for output in outputs]
    choose(results, "sessions.resume")
    (results.path / "notebooks").mkdir()
    cell = {"cell_type": "code", "source": "", "metadata": {}, "outputs": outputs}
    (results.path / "notebooks/own.ipynb").write_text(json.dumps({"cells": [cell]}))
    results.add_findings(findings(a_finding(outcome="no")))
    page = report()
    text = page.locator("main").text_content()
    assert "Claude Agent SDK fails" in text and "qualifies" not in text and "Outdated." not in text
    assert "My own table" in text and page.locator(".notebook .chip").count() == 0
    assert page.locator(".notebook a[href='#sessions.resume']").count() == 1


def test_merged_findings_keep_their_dates_and_a_decision_uses_one_version(report, tmp_path):
    first, second = ResultsFolder(tmp_path / "first"), ResultsFolder(tmp_path / "second")
    first.add_findings(findings(a_finding(sdk_version="1.9"), date="2026-01-01", system="Darwin"))
    second.add_findings(findings(a_finding("tools.allowlist", sdk_version="1.10"), date="2026-02-02", system="Linux"))
    choose(second, "sessions.resume,tools.allowlist")
    page = report(first.path, second.path)
    assert "2026-01-01 · Darwin" in page.locator("[id='sessions.resume/claude']").text_content()
    assert "2026-02-02 · Linux" in page.locator("[id='tools.allowlist/claude']").text_content()
    assert all(text in page.locator(".facts").inner_text() for text in ("2026-01-01 to 2026-02-02", "Darwin; Linux"))
    assert "is unproven" in page.locator("#decision").inner_text() and page.get_by_text("only 1.10").is_visible()


def test_triages_of_other_versions_and_models_stand_side_by_side(report, results):
    for number, (version, model) in enumerate([("1", "a"), ("1", "b"), ("2", "b")]):
        results.save(a_record(id=f"run{number}", repeat=None, sdk_version=version, model=model))
    assert report().get_by_role("link", name="Transcript: the log").count() == 3


@pytest.mark.slow
def test_what_could_not_be_run_is_said_at_the_top(report, results):
    missing = a_finding(outcome="unknown", reason="install bubblewrap")
    results.add_findings(findings(missing, a_finding(sdk="codex")))
    results.save(a_record(status="harness-error", detail="Node is missing."))
    results.save(a_record("codex"))
    for decided in (False, True):
        if decided:
            choose(results, "sessions.resume")
        page = report()
        said = page.locator(".notice", has_text="could not be run here")
        assert [("Node" in text, "bubblewrap" in text) for text in said.all_inner_texts()] == [(1, 0), (0, 1)]
        assert said.last.bounding_box()["y"] < 450 and "Codex" not in "".join(said.all_inner_texts())
