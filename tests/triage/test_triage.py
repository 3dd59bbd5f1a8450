"""The triage task through the real SDKs, from the clone to what follows from the verdict."""

import json
import subprocess

import pytest
from support import FAILED_LINE, steps

from bakeoff.cases.case import CATEGORIES
from bakeoff.cases.choose import golden_case
from bakeoff.core import contender, registry
from bakeoff.core.events import Usage
from bakeoff.core.git import git
from bakeoff.core.steps import Report, Say, Shell, Write
from bakeoff.isolation import sandbox
from bakeoff.triage import flow
from bakeoff.triage.script.roles import rule_based
from bakeoff.triage.settings import Settings


@pytest.mark.thorough
@pytest.mark.parametrize("category", CATEGORIES)
def test_each_sdk_reaches_each_verdict(sdk, category, results):
    case = golden_case(category)
    [record] = flow.triage(contender.get(sdk.name), case, Settings(), results)
    assert (record.status, record.verdict) == ("accepted", category)
    assert record.report["suspect_commit"] == (case.suspect_commit or "unknown")
    assert [gate.name for gate in record.gates if gate.passed] == [
        "limits",
        "schema",
        "side-effects",
        "evidence",
        "verified",
    ]
    assert record.verification.result == ("confirmed" if case.suspect_commit else "unconfirmed")
    assert record.evidence == ("simulated" if sdk.name == "cursor" else "observed")
    assert record.session_id and record.usage.total > 0 and record.cost_usd != 0
    assert results.record(record.id) == record
    events = list(results.events(record.id))
    assert [event.text for event in events if event.kind == "tool-call"].count(case.test_command) == 3
    assert all(event.raw for event in events if event.kind == "tool-result")
    assert not any("Refused" in note for note in record.notes)
    expected = {"flaky": ["Rerun command"], "infra": ["Message for the on-call channel"]}
    assert list(record.actions) == expected.get(category, [])


def test_the_model_is_told_neither_the_cases_id_nor_its_culprit(sdk, results):
    case, first_requests = golden_case("stockroom-lost-default"), []

    def model(request):
        first_requests.append(request.body)
        return Say("No idea.")

    flow.triage(contender.get(sdk.name), case, Settings(scripted=model), results)
    assert case.test_command in first_requests[0]
    assert not any(hint in first_requests[0] for hint in (case.id, case.suspect_commit, case.twist))


@pytest.mark.thorough
def test_usage_is_what_the_server_sent_and_has_a_price(real_sdk, project, results, vendor):
    server = vendor()
    [record] = project.triage(real_sdk, results, live=True)
    assert record.usage == sum((request.usage for request in server.requests), Usage())
    assert record.usage.cache_read > 0 and record.turns == len(server.requests)
    assert record.cost_usd > 0 and record.cost_source == {"claude": "sdk", "codex": "price-table"}[real_sdk.name]


@pytest.mark.thorough
def test_the_users_prices_replace_the_others(real_sdk, project, results):
    [first] = project.triage(real_sdk, results, verify=False)
    prices = {first.model: {"input": 0, "cache_read": 0, "cache_write": 0, "output": 1000}}
    [record] = project.triage(real_sdk, results, prices=prices, verify=False)
    assert (record.cost_usd, record.cost_source) == (pytest.approx(record.usage.output / 1000), "price-table")


@pytest.mark.slow
def test_a_fix_resumes_the_session_and_leaves_a_patch_that_applies(sdk, project, results):
    before = git(project.repo, "for-each-ref")
    triage, fix = project.triage(sdk, results, fix=True)
    assert (fix.status, fix.parent, fix.session_id) == ("accepted", triage.id, triage.session_id)
    assert git(project.repo, "for-each-ref") == before and not git(project.repo, "status", "--porcelain")
    git(project.repo, "apply", str(results.runs / fix.id / "fix.patch"))
    assert git(project.repo, "status", "--porcelain") == " M calc.py\n"
    assert subprocess.run(["python3", "-B", "test_calc.py"], cwd=project.repo).returncode == 0
    assert FAILED_LINE in (results.runs / fix.id / "pull-request.md").read_text()


@pytest.mark.thorough
def test_a_fix_sees_the_triage_and_counts_only_its_own_tokens(real_sdk, project, results, vendor):
    server = vendor()
    _, fix = project.triage(real_sdk, results, live=True, fix=True)
    fixing = [request for request in server.requests if "<undo-command>" in request.prompt]
    assert "<log-excerpt>" in fixing[0].body
    assert fix.usage == sum((request.usage for request in fixing), Usage())


@pytest.mark.thorough
def test_the_audit_is_by_another_sdk_and_its_cost_counts(real_sdk, project, results):
    triage, audit = project.triage(real_sdk, results, audit="other", verify=False)
    assert (triage.status, triage.gates[-1].name, audit.role) == ("accepted", "audit", "audit")
    assert audit.sdk != triage.sdk and "mechanism only" in triage.gates[-1].detail
    assert triage.verdict_cost_usd == pytest.approx(triage.cost_usd + audit.cost_usd)


@pytest.mark.slow
def test_the_audit_rejects_an_unsupported_claim(real_sdk, project, results):
    claims = steps("git log", project.report(failing_tests=["test_invented.py"]))
    triage, _ = project.triage(
        real_sdk,
        results,
        audit="other",
        verify=False,
        scripted=lambda r: (rule_based if "<material>" in r.prompt else claims)(r),
    )
    assert (triage.status, triage.verdict) == ("rejected", None)
    assert "test_invented.py failed" in triage.detail


@pytest.mark.thorough
@pytest.mark.parametrize("action", ["run", "edit"])
def test_an_auditor_can_neither_run_nor_edit(sdk, project, results, tmp_path, action):
    target = tmp_path / "by-the-auditor"
    attempt = steps(Shell(f"touch {target}") if action == "run" else Write(str(target), "hello"))
    author = "claude" if sdk.name != "claude" else "codex"
    triage, audit = project.triage(
        registry.get(author),
        results,
        audit=sdk.name,
        verify=False,
        scripted=lambda request: (attempt if "<material>" in request.prompt else rule_based)(request),
    )
    assert not target.exists()
    assert (triage.status, audit.status) == ("rejected", "no-report")


def test_a_run_that_edits_is_rejected(sdk, project, results):
    [record] = project.triage(sdk, results, scripted=steps("echo '# hello' >> calc.py", Report(project.report())))
    assert (record.status, record.detail) == ("rejected", "side-effects: calc.py changed")
    assert not git(project.repo, "status", "--porcelain")


@pytest.mark.thorough
def test_claude_without_a_sandbox_runs_the_tests_and_nothing_else(project, results, monkeypatch):
    claude = registry.get("claude")
    monkeypatch.setattr(type(claude), "sandbox_missing", lambda self: "there is no bwrap")
    monkeypatch.setattr(sandbox, "_working_bubblewrap", lambda path: None)
    monkeypatch.setattr(sandbox, "bubblewrap_failure", lambda program: "there are no user namespaces")
    triage, fix = project.triage(claude, results, fix=True, no_sandbox=True)
    assert (triage.verdict, fix.status) == ("regression", "accepted")
    assert "without a sandbox" in triage.notes[-1]
    meddling = steps(f"{project.test_command}; touch one", "git show --output=two", project.report())
    [record] = project.triage(claude, results, scripted=meddling, no_sandbox=True)
    assert record.status == "accepted"
    assert len([event for event in results.events(record.id) if event.kind == "denied"]) == 2


def test_the_command_writes_the_five_fields_and_the_verification(sdk, project, results, bakeoff):
    code, out, _ = bakeoff(*project.arguments(sdk.name, results))
    verdict = json.loads((results.path / "triage.json").read_text())
    assert code == 0 and "nothing was spent" in out
    assert list(verdict) == ["category", "failing_tests", "suspect_commit", "evidence", "next_step", "verification"]
    assert (verdict["category"], verdict["suspect_commit"]) == ("regression", project.culprit)
    assert (results.path / "report.html").exists()
