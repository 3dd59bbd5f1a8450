"""A model, a provider or a machine that misbehaves. Live mode here is a loopback server and a dummy key."""

import json
import os

import pytest
from support import steps

from bakeoff import Workbook
from bakeoff.core import registry
from bakeoff.core.sdk import Limits
from bakeoff.core.steps import Break, Fail, Report, Say, Shell
from bakeoff.triage.script.roles import rule_based


def after_one_command(step):
    return lambda request: step if request.results else Shell("git log --oneline")


def faulty_model(name, project):
    return {
        "prose": after_one_command(Say("It is probably the network.")),
        "bad schema": after_one_command(Report(project.report(category="gremlins"))),
        "report, then failure": after_one_command(Report(project.report(), then_fail=True)),
        "401": after_one_command(Fail(401)),
        "500": after_one_command(Fail(500)),
        "cut": after_one_command(Break("cut")),
        "stall": after_one_command(Break("stall")),
        "drip": after_one_command(Break("drip")),
        "turns": lambda request: Shell("git log --oneline"),
        "dollars": lambda request: Shell("git log --oneline"),
    }[name]


FAULTS = [
    ("prose", [], "no-report"),
    ("bad schema", [], "rejected"),
    ("report, then failure", [], "provider-error"),
    ("401", [], "provider-error"),
    ("500", [], "provider-error"),
    ("cut", [], "provider-error"),
    ("stall", ["--timeout=6"], "limit"),
    ("drip", ["--timeout=6"], "limit"),
    ("turns", ["--max-turns=3"], "limit"),
    ("dollars", ["--max-usd=0.001"], "limit"),
]


@pytest.mark.thorough
@pytest.mark.parametrize(("fault", "options", "status"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_a_fault_has_its_status_no_verdict_and_its_cost(
    real_sdk, project, results, vendor, bakeoff, fault, options, status
):
    server = vendor(faulty_model(fault, project))
    (results.create().path / "triage.json").write_text(json.dumps(project.report()))
    code, _, _ = bakeoff(*project.arguments(real_sdk.name, results), "--live", *options)
    [record] = results.records()
    assert (code, record.status, record.verdict, record.evidence) == (1, status, None, "live")
    assert not (results.path / "triage.json").exists()
    assert record.cost_usd > 0 and record.usage.total >= server.requests[0].usage.total
    assert record.detail and len(server.requests) < 15 and not server.refused


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("fault", "status"), [(fault, status) for fault, _, status in FAULTS if fault not in ("dollars", "drip")]
)
def test_the_same_faults_through_cursors_client(project, results, fault, status):
    limits = Limits(turns=3 if fault == "turns" else 30, seconds=4 if fault == "stall" else 60)
    [record] = project.triage(registry.get("cursor"), results, scripted=faulty_model(fault, project), limits=limits)
    assert (record.status, record.verdict, record.cost_usd, record.evidence) == (status, None, None, "simulated")


@pytest.mark.slow
def test_a_run_that_never_reached_a_model_has_no_cost_and_not_zero(real_sdk, project, results):
    [record] = project.triage(real_sdk, results, scripted=lambda request: Fail(400))
    assert (record.status, record.cost_usd, record.cost_source) == ("provider-error", None, None)


def test_a_sandbox_that_cannot_start_is_our_fault_and_costs_nothing(
    real_sdk, project, results, vendor, bakeoff, tmp_path, monkeypatch
):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/bwrap").write_text(
        '#!/bin/sh\n[ "$1" = --help ] && echo --argv0 --perms --as-pid-1 && exit 0\n'
        "echo 'bwrap: No permissions to create new namespace' >&2\nexit 1\n"
    )
    (tmp_path / "bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    server = vendor()
    code, out, _ = bakeoff(*project.arguments(real_sdk.name, results), "--live")
    [record] = results.records()
    assert (code, record.status, server.requests) == (1, "harness-error", [])
    assert "user namespaces" in out and not (results.path / "triage.json").exists()


@pytest.mark.thorough
@pytest.mark.parametrize("command", ["no-such-runner --all", "python -m no_such_runner"])
def test_a_missing_test_runner_is_never_an_infra_verdict(sdk, project, results, command):
    blames_infra = steps(command, project.report(category="infra", suspect_commit="unknown"))
    [record] = project.triage(sdk, results, command, scripted=blames_infra)
    assert (record.status, record.verdict) == ("harness-error", None)
    assert "--setup-command" in record.detail


@pytest.mark.parametrize("program", ["bwrap", "apply-seccomp"])
def test_a_sandbox_that_fails_only_once_the_run_is_under_way(project, results, program):
    [record] = project.triage(registry.get("cursor"), results, f"echo '{program}: not permitted' >&2; exit 1")
    assert record.status == "harness-error" and f"the sandbox cannot start ({program}: not permitted)" in record.detail


def test_a_failing_set_up_command_starts_no_agent(project, results):
    [record] = project.triage(registry.get("codex"), results, setup_command="echo no such package; exit 3")
    assert (record.status, record.session_id) == ("harness-error", None)
    assert "no such package" in record.detail


@pytest.mark.thorough
def test_one_sdks_failure_leaves_the_others_to_finish(sandboxes, results, vendor):
    vendor(lambda request: Fail(400) if "claude" in request.model else rule_based(request))
    triage = Workbook("claude,codex", live=True, out=results.path).triage("regression")
    assert [record.status for record in triage.records] == ["provider-error", "accepted"]


@pytest.mark.thorough
def test_a_test_command_that_waits_for_input_gets_none(sdk, project, results):
    command = f"python -c 'import sys; sys.stdin.read()'; {project.test_command}"
    [record] = project.triage(sdk, results, command, limits=Limits(seconds=60))
    assert record.verdict == "regression"


@pytest.mark.thorough
def test_a_test_command_that_prints_100_mb_leaves_small_results(sdk, project, results):
    command = f"yes a-line-of-chatter-from-a-test | head -c 100000000; echo; {project.test_command}"
    [record] = project.triage(sdk, results, command, scripted=steps(command, project.report()))
    assert record.verdict == "regression"
    assert (results.runs / record.id / "events.jsonl").stat().st_size < 10_000_000
