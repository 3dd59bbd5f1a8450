"""Whether an agent loop is enough."""

from importlib import metadata

import pytest
from support import a_finding, findings

from bakeoff import Workbook
from bakeoff.analysis import loop
from bakeoff.analysis.decision import Choice
from bakeoff.analysis.loop import CONFINES, LOOP, Remainder
from bakeoff.core import registry
from bakeoff.probes.catalogue import catalogue
from bakeoff.report.decision import Decision
from bakeoff.report.loop import LoopAnswer

NETWORK, RESUME, FORK = "permissions.network-blocked", "sessions.resume", "sessions.fork"


def cell(probe, outcome="yes", **fields):
    return a_finding(probe, LOOP, outcome, **fields)


def answer(ids, *own, shipped=()):
    return LoopAnswer(Remainder(ids, findings(*own, date="2031-05-05"), findings(*shipped, date="2030-01-01")))


@pytest.mark.parametrize(
    ("fork", "left", "opening"),
    [
        ({}, "nothing", "Yes"),
        ({"outcome": "with-setup"}, "set-up", "Yes"),
        ({"outcome": "no"}, "all", "Not by itself."),
        ({"outcome": "no", "evidence": "documented"}, "all", "Not by itself."),
        ({"outcome": "unknown"}, "not shown", "Not shown"),
        ({"outcome": "not-applicable"}, "not shown", "Not shown"),
        ({"evidence": "documented"}, "not shown", "Not shown"),
        ({"partial": True}, "not shown", "Not shown"),
        (None, "not shown", "Not shown"),
    ],
)
def test_only_a_run_shows_that_a_loop_is_enough(fork, left, opening):
    found = answer([RESUME, FORK], cell(RESUME), *([] if fork is None else [cell(FORK, **fork)]))
    assert found.remainder.item(FORK).left == left and found.text.startswith(opening)


@pytest.mark.parametrize("network", ["yes", "with-setup", "no", "unknown", "not-applicable"])
@pytest.mark.parametrize(
    ("confines", "left"),
    [("no", "sandbox"), ("with-setup", "sandbox"), ("unknown", "not shown"), ("not-applicable", "not shown")],
)
def test_without_a_sandbox_of_its_own_no_answer_about_one_passes(confines, left, network):
    found = answer([NETWORK], cell(CONFINES, confines), cell(NETWORK, network))
    assert found.remainder.item(NETWORK).left == left and not found.text.startswith("Yes")


def test_with_a_sandbox_of_its_own_the_answer_counts():
    text = answer([NETWORK], cell(CONFINES), cell(NETWORK, "with-setup")).text
    assert text.startswith("Yes") and "not shown to confine" not in text


def test_a_yes_warns_of_the_sandbox_that_nobody_asked_about():
    assert "not shown to confine a command" in answer([RESUME], cell(RESUME), cell(CONFINES, "no")).text


def test_the_sandbox_questions_are_real_ones():
    assert catalogue().keys() >= loop._OF_A_SANDBOX


def test_the_folder_comes_before_the_baseline_and_the_answer_says_which():
    shipped = [cell(RESUME), cell(FORK)]
    borrowed = answer([RESUME, FORK], a_finding(outcome="no"), shipped=shipped).text
    assert borrowed.startswith("Yes") and "not run here: the answers are from the baseline of 2030-01-01" in borrowed
    mixed = answer([RESUME, FORK], cell(FORK, "no"), shipped=shipped).text
    assert (
        mixed.startswith("Not by itself.")
        and "folder's findings for 1, and for 1 from the baseline of 2030-01-01" in mixed
    )
    assert "baseline" not in answer([FORK], cell(FORK), shipped=shipped).text
    assert answer([RESUME, FORK], cell(FORK, sdk_version="2"), shipped=shipped).text.startswith("Not shown")


@pytest.mark.parametrize("harness", ["yes", "no"])
def test_a_no_does_not_imply_that_a_harness_would_do(harness):
    text = Decision(Choice.of(RESUME), findings(cell(RESUME, "no"), a_finding(outcome=harness))).loop.text
    assert ("Nor is any harness" in text) == (harness == "no")


def test_what_holds_in_the_starter_is_not_the_loops_doing():
    file = findings(cell(CONFINES, "no"), together=[cell(CONFINES)])
    assert Decision(Choice.of(CONFINES), file).loop.text.startswith("Not by itself.")


def test_the_decision_its_record_and_the_report_agree_without_the_extra(results, monkeypatch):
    version = metadata.version
    monkeypatch.setattr(metadata, "version", lambda name: version("no-such-thing" if name == LOOP else name))
    monkeypatch.delitem(vars(registry.known()[LOOP]), "version", raising=False)
    assert not registry.known()[LOOP].installed
    loop.beside(results).add_findings(findings(cell("sessions.hosted", sdk_version="99")))
    book = Workbook("cursor", out=results.path)
    decision = book.decide("hosted")
    for text in (decision.html(), (results.path / "decision.md").read_text(), book.report().read_text()):
        assert "Is a loop enough?" in text and "Yes, for these must-haves. The OpenAI Agents SDK 99" in text
    assert [standing.sdk for standing in decision.standings] == ["cursor"]


@pytest.mark.parametrize(
    ("must_haves", "words"),
    [
        ("untrusted-ci", "Not by itself."),
        ("ordinary-tests", "a sandbox, for 4 must-haves"),
        ("tools.in-process, cost.turn-limit", "Yes, for these must-haves."),
    ],
)
def test_the_shipped_baseline_answers_for_a_folder_without_the_loop(must_haves, words):
    text = Decision(Choice.of(must_haves), findings(a_finding())).loop.text
    assert words in text and "not run here: the answers are from the baseline of 20" in text
