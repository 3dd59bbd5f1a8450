"""report.html in a real browser."""

import json
import shutil
import subprocess
import sys

import pytest
from support import BAKEOFF, ROOT, a_finding, environment, findings, steps

from bakeoff.analysis.drift import BASELINE
from bakeoff.core import registry
from bakeoff.core.results import ResultsFolder

MARKUP = '<img id="injected" src="http://127.0.0.1:9/x"><script>document.title = "injected"</script></pre>'


def opened(page, path):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    return requests


@pytest.mark.slow
def test_the_first_screen_the_matrix_and_the_print(page, results, bakeoff, tmp_path):
    shutil.copy(BASELINE, results.create().findings_file)
    assert bakeoff("report", results.path)[0] == 0
    requests = opened(page, results.path / "report.html")
    on_first_screen = [sdk.version for sdk in registry.sdks().values()] + [
        "Offline, scripted model",
        results.findings().date,
    ]
    for text in (*on_first_screen, "with the set-up"):
        assert page.get_by_text(text).first.bounding_box()["y"] < page.viewport_size["height"]
    row = page.locator("details", has=page.locator("summary", has_text="only the tools we name")).first
    options = row.locator("pre", has_text='tools=["Bash", "Read"]').first
    assert not options.is_visible()
    row.locator("summary").first.click()
    assert options.is_visible() and "the request also offered" in row.inner_text()
    for width in (1280, 700):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.pdf().startswith(b"%PDF") and len(requests) == 1


@pytest.mark.slow
def test_markup_from_a_log_or_an_agent_stays_text(page, project, results, bakeoff):
    project.log.write_text(f"{project.log.read_text()}{MARKUP}\n")
    report = project.report(evidence=f"> {MARKUP}", next_step=MARKUP, failing_tests=[MARKUP])
    [record] = project.triage(registry.get("cursor"), results, scripted=steps(report))
    results.save(record.model_copy(update={"id": "swept", "repeat": 1, "case": MARKUP, "model": MARKUP}))
    results.add_findings(findings(a_finding(outcome="unknown", detail=MARKUP, source=MARKUP, question=f"`{MARKUP}`")))
    printed = {"output_type": "stream", "name": "stdout", "text": MARKUP}
    cells = [
        {"cell_type": "markdown", "source": f"# {MARKUP}", "metadata": {}},
        {"cell_type": "code", "source": MARKUP, "metadata": {}, "outputs": [printed]},
    ]
    (results.path / "notebooks").mkdir()
    (results.path / "notebooks/own.ipynb").write_text(json.dumps({"cells": cells}))
    assert bakeoff("report", results.path)[0] == 0
    requests = opened(page, results.path / "report.html")
    assert page.locator("#injected, script").count() == 0 and len(requests) == 1
    assert page.locator("main").text_content().count(MARKUP) >= 7


@pytest.mark.thorough
def test_a_real_run_folds_its_code_and_shows_no_path(sandboxes, page, results, scratch):
    command = [*BAKEOFF, "run", "01_triage", f"--out={results.path}"]
    done = subprocess.run(command, env=environment(scratch), capture_output=True, text=True, check=True)
    assert done.stdout.count("accepted") == 11 and (results.path / "notebooks/01_triage.ipynb").exists()
    report = results.path / "report.html"
    for path in (scratch, results.path, ROOT, sys.base_prefix):
        assert str(path) == "/usr" or str(path) not in report.read_text()
    requests = opened(page, report)
    page.locator("details.notebook > summary").click()
    assert page.get_by_alt_text("Tool calls in each triage").evaluate("image => image.naturalWidth") > 0
    assert not page.locator("details.code pre").first.is_visible()
    assert len(requests) == 1 and report.stat().st_size < 5_000_000


def test_several_folders_make_one_report_and_the_later_wins(tmp_path, bakeoff):
    first, second = ResultsFolder(tmp_path / "first"), ResultsFolder(tmp_path / "second")
    first.add_findings(findings(a_finding(detail="Outdated."), a_finding(sdk="codex", detail="Only in the first.")))
    second.add_findings(findings(a_finding(detail="Newer.", evidence="live")))
    assert bakeoff("report", first.path, second.path, f"--out={tmp_path / 'both'}")[0] == 0
    report = (tmp_path / "both/report.html").read_text()
    assert "Newer." in report and "Only in the first." in report and "Outdated." not in report
    assert "Live and offline" in report
