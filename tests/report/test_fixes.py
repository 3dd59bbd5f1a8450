"""A trial's code on the page, and a fix as a diff against its trap."""

import pytest
from support import ROOT, a_finding, findings

from bakeoff.analysis.decision import Choice
from bakeoff.core.findings import FindingsFile, Trial
from bakeoff.report.decision import Decision
from bakeoff.report.findings import Findings


def a_trial(role, value):
    options = f"def start():\n    return {value}\n"
    fields = {"options": options, "code": f"import sdk\n\n{options}", "given": {"<i>.md": "```\n<i>planted"}}
    return Trial(role=role, label=role, holds=role == "other", seen="seen", **fields)


FILE = findings(a_finding(outcome="with-setup", trials=[a_trial("obvious", "'<i>'"), a_trial("other", "2")]))
DECISION = Decision(Choice.of("sessions.resume"), FILE)


def test_a_fix_is_a_diff_and_then_a_file_to_copy(page):
    for view in (Findings(FILE), Findings(FILE).explain("sessions.resume"), Findings(FILE).traps(), DECISION):
        page.set_content(view._repr_html_())
        assert page.locator(".diff .bad").all_text_contents() == ["-    return '<i>'\n"]
        assert page.locator(".diff .good").all_text_contents() == ["+    return 2\n"]
        assert page.locator("details > pre.whole:not(.starter)").last.text_content() == FILE.findings[0].trials[1].code
        planted = page.locator("pre", has_text="<i>planted").last
        assert planted.count() and not planted.is_visible() and not page.locator("i").count()


def test_a_trial_with_no_code_shows_its_options(page):
    old = FindingsFile.read(ROOT / "tests/format-1/findings.json")
    page.set_content(Findings(old).html())
    shown = [text.strip() for text in page.locator("pre").all_text_contents()]
    tried = [trial for finding in old.findings for trial in finding.trials if trial.role != "control"]
    assert tried and all(trial.options.strip() in shown for trial in tried) and not page.locator("pre.whole").count()


@pytest.mark.parametrize("view", [Findings, lambda file: Decision(Choice.of("sessions.resume"), file)])
def test_not_applicable_comes_with_its_reason(view):
    html = view(findings(a_finding(outcome="not-applicable", detail="It keeps no sessions."))).html()
    assert "not-applicable" in html and "It keeps no sessions." in html and "✓" not in html
