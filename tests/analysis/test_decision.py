"""From findings to a decision, and from two sets of findings to what changed."""

import re

import pytest
from support import a_finding, findings, require_sandbox

from bakeoff import InputError, Workbook
from bakeoff.analysis import drift
from bakeoff.analysis.decision import Choice
from bakeoff.commands import terminal
from bakeoff.core import registry
from bakeoff.core.findings import Figure
from bakeoff.core.presets import presets
from bakeoff.probes.catalogue import catalogue
from bakeoff.report.decision import Decision
from bakeoff.report.drift import Drift


@pytest.mark.parametrize(
    ("fork", "verdict"),
    [
        ({}, "qualifies"),
        ({"evidence": "live"}, "qualifies"),
        ({"outcome": "with-setup"}, "qualifies with this set-up"),
        ({"outcome": "no"}, "fails"),
        ({"outcome": "no", "evidence": "documented"}, "fails"),
        ({"outcome": "unknown"}, "unproven"),
        ({"evidence": "documented"}, "unproven"),
        ({"evidence": "simulated"}, "unproven"),
        ({"partial": True}, "unproven"),
        ({"partial": True, "outcome": "no"}, "unproven"),
        ({"outcome": "not-applicable"}, "unproven"),
        (None, "unproven"),
    ],
)
def test_only_a_run_rules_an_sdk_in(fork, verdict):
    cells = [a_finding(), *([] if fork is None else [a_finding("sessions.fork", **fork)])]
    decision = Decision(Choice.of("sessions.resume, sessions.fork"), findings(*cells))
    assert decision.standings[0].verdict == verdict
    assert decision.headline.startswith("No SDK is shown") == (verdict in ("fails", "unproven"))


def test_an_unknown_or_client_only_cell_is_not_counted_as_stronger_evidence(capsys):
    file = findings(
        a_finding("sessions.resume", evidence="documented"),
        a_finding("sessions.fork", evidence="documented", outcome="unknown"),
        a_finding("tools.allowlist", partial=True),
        a_finding("tools.denylist"),
    )
    choice = Choice.of([*(finding.probe for finding in file.findings), "tools.mcp-only"])
    counted = set(Decision(choice, file).standings[0].grades.split(", "))
    assert counted == {"1 documented", "1 unknown", "1 client only", "1 observed", "1 not probed"}
    terminal.outcome_counts(file)
    assert "observed, client only  1" in capsys.readouterr().out


def test_a_changed_cell_keeps_its_client_only_mark():
    old, new = (findings(a_finding(partial=True, outcome=outcome)) for outcome in ("yes", "no"))
    assert "no (observed, client only)" in Drift.between(old, new).html()


def test_two_that_qualify_are_not_ranked():
    decision = Decision(Choice.of("sessions.resume"), findings(a_finding(), a_finding(sdk="codex")))
    assert decision.headline == "Claude Agent SDK and Codex SDK qualify."


@pytest.mark.parametrize(
    ("must_haves", "needs", "answer"),
    [("untrusted-ci", None, "Yes."), ("untrusted-ci", "branching", "No:"), ("policy-on-every-call", None, "No:")],
)
def test_whether_a_trigger_is_enough(must_haves, needs, answer):
    assert Decision(Choice.of(must_haves, needs), findings()).trigger.startswith(answer)


def test_every_preset_names_real_probes():
    assert len(presets()) == 7
    assert all(set(preset["must_haves"]) <= catalogue().keys() for preset in presets().values())


@pytest.mark.parametrize(("must_haves", "needs"), [("", None), ("untrusted", None), ("hosted", "speed")])
def test_an_unknown_must_have_or_need_is_refused(must_haves, needs):
    with pytest.raises(InputError):
        Choice.of(must_haves, needs)


@pytest.mark.thorough
def test_a_decision_probes_what_is_stale_and_writes_its_record(results):
    require_sandbox("claude")
    results.add_findings(findings(a_finding("sessions.memory-stays-out", outcome="no", sdk_version="0.0.1")))
    Workbook("claude", out=results.path).decide("sessions.memory-stays-out")
    record = (results.path / "decision.md").read_text()
    assert f"Claude Agent SDK {registry.get('claude').version}: qualifies with this set-up" in record
    assert re.search(r"with-setup \(observed\): .*(memory|MEMORY)", record)


def overhead(size):
    return [Figure(name="cost.overhead", sdk="claude", sdk_version="1", evidence="observed", value=size, unit="bytes")]


def test_a_cell_that_became_unknown_is_apart_from_a_changed_answer(tmp_path, bakeoff):
    for name, outcomes, size in (("old", "yes yes unknown yes", 50_000), ("new", "no unknown yes yes", 60_000)):
        cells = [a_finding(f"tools.{n}", outcome=outcome) for n, outcome in enumerate(outcomes.split())]
        (tmp_path / name).write_text(findings(*cells, figures=overhead(size)).model_dump_json())
    changes = drift.compare(drift.load(tmp_path / "old"), drift.load(tmp_path / "new")).changes
    assert [(change.kind, change.name) for change in changes] == [
        ("answer", "tools.0"),
        ("lost", "tools.1"),
        ("gained", "tools.2"),
        ("figure", "cost.overhead"),
    ]
    code, out, _ = bakeoff("diff", tmp_path / "old", tmp_path / "new")
    assert code == 1 and "Became unknown" in out
    assert bakeoff("diff", tmp_path / "old", tmp_path / "old")[0] == 0


def test_a_few_bytes_are_no_drift_and_nothing_in_common_is_no_agreement():
    old, new = (findings(a_finding(), figures=overhead(size)) for size in (50_000, 50_900))
    assert not drift.compare(old, new).changes
    with pytest.raises(InputError, match="nothing to compare"):
        drift.compare(old, findings(a_finding(sdk="codex")))


def test_the_baseline_is_whole_and_of_the_installed_versions():
    baseline = drift.load("baseline")
    cells = {(finding.probe, finding.sdk, finding.sdk_version) for finding in baseline.findings}
    assert cells == {(id, sdk.name, sdk.version) for id in catalogue() for sdk in registry.known().values()}
    assert not baseline.errors() and all(finding.detail for finding in baseline.findings)
    for name in ("claude", "codex"):
        own = [finding for finding in baseline.findings if finding.sdk == name]
        assert sum(f.evidence == "observed" and f.outcome != "unknown" for f in own) >= 0.9 * len(own)
