"""Text from a log or an agent stays text in a terminal, a step summary and a pull request."""

import random
import re
from html.parser import HTMLParser

import mistune
import pytest
from support import a_finding, a_record, findings

from bakeoff.analysis.decision import Choice
from bakeoff.commands import terminal
from bakeoff.core.inert import fenced, inline, printable
from bakeoff.core.record import CheckRun, Gate, Verification
from bakeoff.report.decision import Decision
from bakeoff.report.findings import Findings
from bakeoff.triage import actions
from bakeoff.triage.pull_request import pull_request
from bakeoff.triage.summary import step_summary

PIECES = [
    *("[a](https://x.example)", "![a](//x.example/a.png)", "<img src=x>", "<https://x.example>", "https://x.example"),
    *("www.x.example", "@octocat", "#12", "&#64;octocat", "\x1b[2J", "\x9b2J", "\ud83d", "\u202e"),
    *("`", "``", "\n```\n", "\r```\r", "|", "\\", " ", "\n\n", "**", "_"),
]
HOSTILE = " ".join(PIECES)
render = mistune.create_markdown(escape=False, plugins=["table", "url"])


def live_parts(markdown):
    """What a reader's browser or GitHub would act on."""
    found = re.findall("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\ud800-\udfff]", markdown)

    class Page(HTMLParser):
        in_code = False

        def handle_starttag(self, tag, attributes):
            self.in_code = tag == "code"
            found.extend([tag] if tag in ("a", "img", "script") else [])

        def handle_endtag(self, tag):
            self.in_code = False

        def handle_data(self, data):
            found.extend([] if self.in_code else re.findall(r"@\w|#\d|://|www\.", data))

    Page().feed(render(markdown))
    return found


def hostile_record(category):
    report = {"category": category, "failing_tests": [HOSTILE], "suspect_commit": "[a](//x.y)"}
    runs = [CheckRun(commit="abc", purpose=HOSTILE, exit_code=None)]
    return a_record(
        report=report | {"evidence": f"> {HOSTILE}", "next_step": HOSTILE},
        detail=HOSTILE,
        notes=[HOSTILE],
        gates=[Gate(name="evidence", passed=True, detail=HOSTILE)],
        verification=Verification(result="unconfirmed", detail=f"Too slow. {HOSTILE}", runs=runs),
        actions={"Rerun command": HOSTILE},
    )


def test_the_check_sees_what_is_live():
    assert {"a", "img", "@o", "#1", "\x1b", "\ud83d"} <= set(live_parts(HOSTILE))


def test_no_mixture_of_markup_is_live():
    rng = random.Random(0)
    for _ in range(400):
        text = "".join(rng.choices(PIECES, k=rng.randint(1, 8)))
        for markdown in (f"Said: {inline(text)}", f"| a |\n| --- |\n| {inline(text)} |", fenced(text)):
            assert live_parts(markdown) == [], text


def test_plain_words_and_code_are_left_alone():
    text = "test_total fails with `max_turns=[1]` (see a.py:3)."
    assert inline(text) == text


@pytest.mark.parametrize(
    "write",
    [
        lambda: step_summary([hostile_record("regression")]),
        lambda: pull_request(
            hostile_record("regression"), a_record(status="rejected", detail=HOSTILE), HOSTILE, HOSTILE
        ),
        lambda: "\n".join(actions.for_verdict(hostile_record("infra")).values()),
    ],
    ids=["step summary", "pull request", "on-call message"],
)
def test_a_verdict_comes_with_its_verification_and_nothing_live(write):
    markdown = write()
    assert "unconfirmed. Too slow." in markdown and "octocat" in markdown
    assert live_parts(markdown) == []


def test_the_matrix_has_nothing_live():
    markdown = Findings(findings(a_finding(question=HOSTILE))).markdown()
    assert "octocat" in markdown and live_parts(markdown) == []


def test_the_decision_record_has_nothing_live():
    cells = findings(a_finding(outcome="no", detail=HOSTILE, question=HOSTILE))
    markdown = Decision(Choice.of("sessions.resume"), cells).markdown()
    assert "octocat" in markdown and live_parts(markdown) == []


def test_a_summary_claims_no_more_than_the_record():
    assert "## Triage: flaky (not verified)" in step_summary([a_record()])
    rejected = step_summary([a_record(status="rejected")])
    assert "no verdict (rejected)" in rejected and "flaky" not in rejected and "| unknown |" in rejected


def test_the_terminal_gets_no_escape_and_no_command(capsys, bakeoff):
    terminal.runs([hostile_record("flaky")])
    out = capsys.readouterr().out
    assert "flaky (unconfirmed)" in out and "Too slow." in out
    assert (out + bakeoff("excerpt", "a", "\x1b[2J")[2]).replace("\n", "").isprintable()
    assert printable(" ::error::a ##[error] ##vso[x] ##teamcity[y] a::b") == (
        " : :error::a ## [error] ## vso[x] ## teamcity[y] a::b"
    )
