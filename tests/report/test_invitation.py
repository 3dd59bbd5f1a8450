"""What stands around a question: its yardstick, code that was not run, and the command for a key holder."""

import shlex

import pytest
from support import a_finding, findings

from bakeoff.core import registry
from bakeoff.probes import runner
from bakeoff.probes.catalogue import catalogue
from bakeoff.report.findings import Findings

COMMAND = "CURSOR_API_KEY=... CURSOR_MODEL_ID=... bakeoff probe --sdks cursor --live"


def test_the_command_is_shown_and_sets_all_that_a_live_run_needs(page):
    view = Findings(findings(a_finding(sdk="claude"), a_finding(sdk="cursor", evidence="documented")))
    page.set_content(view._repr_html_())
    assert page.locator(".invitation + pre").all_text_contents() == [COMMAND]
    assert page.locator(".head span", has_text="†").all_text_contents() == ["Cursor SDK †"]
    assert f"```sh\n{COMMAND}\n```" in view.markdown()
    variables = dict(word.split("=") for word in shlex.split(COMMAND) if "=" in word)
    assert registry.get("cursor").missing_for_live(variables) is None


@pytest.mark.parametrize(
    "cell",
    [
        {"sdk": "claude"},
        {"sdk": "not-installed", "evidence": "documented"},
        {"sdk": "cursor", "evidence": "live"},
        {"sdk": "cursor", "evidence": "documented", "probe": "sessions.hosted"},
    ],
    ids=str,
)
def test_there_is_no_command_where_a_key_would_add_nothing(cell):
    view = Findings(findings(a_finding(**cell)))
    assert "--live" not in view.html() + view.markdown()


def test_the_yardstick_is_under_the_question_and_stays_text(page):
    view = Findings(findings(a_finding(sdk="claude"), a_finding(sdk="codex", yardstick="It holds if <i> is `kept`.")))
    for shown in (view, view.explain("sessions.resume")):
        page.set_content(shown._repr_html_())
        assert page.locator(".yardstick").all_text_contents() == ["Yardstick. It holds if <i> is kept."]
    assert "Yardstick" not in Findings(findings(a_finding())).html()


def test_documented_code_is_shown_as_not_run(page):
    finding = runner.find(catalogue()["tools.allowlist"], registry.get("cursor"))
    page.set_content(Findings(findings(finding)).html())
    whole = page.locator(".card details", has_text="not run").locator("pre").text_content()
    assert whole == finding.code and "from cursor_sdk import" in whole and 'tools=["read"' in whole
