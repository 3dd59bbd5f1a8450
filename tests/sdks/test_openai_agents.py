"""The optional fourth column: how it is asked for, and what its triage and its starter do."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from support import a_finding, environment, everything_in, findings, require_sandbox, steps

from bakeoff import Shell, Workbook, Write
from bakeoff.analysis import drift
from bakeoff.analysis.decision import Choice, standings
from bakeoff.core import contender, registry
from bakeoff.core.sdk import DUMMY_KEY, Connection, Limits
from bakeoff.core.steps import Fail, Report, Say
from bakeoff.isolation import sandbox
from bakeoff.lab import answers
from bakeoff.lab.lab import open_lab
from bakeoff.lab.setup import Plan
from bakeoff.probes import runner
from bakeoff.probes.catalogue import catalogue
from bakeoff.report.decision import Decision

NAME = "openai-agents"
BASELINE = drift.load("baseline")
CELLS = {finding.probe: finding for finding in BASELINE.findings if finding.sdk == NAME}
PLANS = {id: plan for id in catalogue() if (plan := answers.plan(registry.known()[NAME], id))}
LOCAL = answers.setup(registry.known()[NAME], "defaults")


@pytest.fixture
def loop():
    if not registry.known()[NAME].installed:
        pytest.skip("needs the extra openai-agents")
    return require_sandbox(NAME)


def test_it_is_compared_only_when_named(loop, bakeoff, results):
    assert [one.name for one in contender.select(None)] == ["claude", "codex", "cursor"]
    assert [one.name for one in contender.select(f"claude,{NAME}:gpt-5.5")] == ["claude", f"{NAME}:gpt-5.5"]
    results.add_findings(findings(*(finding for finding in BASELINE.findings if finding.sdk != NAME)))
    code, said, _ = bakeoff("diff", "baseline", results.path)
    assert CELLS and code == 0 and said.startswith("No change") and "left out" not in said


WITHOUT_THE_EXTRA = """
import importlib.util, site, sys
site.addsitedir(sys.argv[1])
assert not importlib.util.find_spec("agents")
from bakeoff.cli import main
print([main(command.split()) for command in sys.argv[2:]])
"""


@pytest.mark.slow
def test_without_the_extra_it_names_the_install_command_and_stored_results_open(results, scratch):
    packages = scratch / "packages"
    packages.mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if entry.name not in ("agents", "openai") and not entry.name.startswith(("openai_agents", "fastmcp")):
            (packages / entry.name).symlink_to(entry)
    shutil.copy(drift.BASELINE, results.create().findings_file)
    working = ["doctor", f"report {results.path}", f"diff baseline {results.path}", "probe sessions.hosted"]
    refused = [f"probe --sdks claude,{NAME}", f"starter {NAME}", f"sweep --sdks codex --audit {NAME}"]
    command = [sys.executable, "-S", "-c", WITHOUT_THE_EXTRA, packages, *working, *refused]
    done = subprocess.run(command, env=environment(scratch), cwd=scratch, capture_output=True, text=True)
    assert done.stdout.endswith("[0, 0, 0, 0, 2, 2, 2]\n"), done.stderr
    assert done.stderr.count(f'`uv sync --extra {NAME}` or `pip install ".[{NAME}]"`') == len(refused)
    assert "OpenAI Agents SDK" in (results.path / "report.html").read_text()


def test_an_attempt_runs_the_sdks_own_tools(loop, tmp_path):
    done = Workbook(out=tmp_path).attempt(NAME, Shell("cat calc.py; exit 3"), Write("note.txt", "hello\n"))
    assert [(c.exit_code, "return a + b" in c.output) for c in done.commands] == [(3, True)]
    assert (done.changed, done.status, done.error) == (["note.txt"], "returned", "") and done.tokens


@pytest.mark.thorough
def test_live_it_triages_and_fixes_at_a_price_and_calls_no_other_host(loop, project, results, vendor, monkeypatch):
    server = vendor()
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/openai/v1?api-version=1")
    triage, fix = project.triage(loop, results, live=True, fix=True)
    assert [(record.status, record.evidence) for record in (triage, fix)] == [("accepted", "live")] * 2
    assert triage.report["suspect_commit"] == project.culprit and triage.cost_usd > 0
    assert triage.usage.total + fix.usage.total == sum(request.usage.total for request in server.requests)
    assert "<log-file>" in server.requests[-1].body, "the fix has the triage's history"
    assert {request.path for request in server.requests} == {"/openai/v1/responses?api-version=1"}
    assert not server.refused and server.key not in everything_in(results.path)


@pytest.mark.slow
def test_it_audits_with_no_tools(loop, project, results):
    def model(request):
        audits = "<report>" in request.prompt
        offered.extend(request.tools * audits)
        return Report({"accept": True, "unsupported_claims": []} if audits else project.report())

    offered = []
    _, audit = project.triage(registry.get("cursor"), results, audit=NAME, scripted=model, verify=False)
    assert (audit.sdk, audit.status, offered) == (NAME, "accepted", [])


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("step", "limits", "status"),
    [
        (Shell("true"), Limits(turns=2), "limit"),
        (Shell("true"), Limits(usd=1e-9), "limit"),
        (Say("It looks flaky."), Limits(), "no-report"),
        (Report({"category": "gremlins"}), Limits(), "rejected"),
        (Report({"category": "flaky"}, then_fail=True), Limits(), "provider-error"),
        (Fail(401), Limits(), "provider-error"),
    ],
)
def test_a_run_that_goes_wrong_says_how(loop, project, results, vendor, step, limits, status):
    server = vendor(lambda request: step)
    [record] = project.triage(loop, results, live=True, limits=limits, verify=False)
    assert record.status == status and len(server.requests) <= 3, record.detail


def test_without_our_sandbox_its_triage_does_not_start(loop, project, results, monkeypatch):
    monkeypatch.setattr(sandbox, "unavailable", lambda: "install the package bubblewrap")
    [record] = project.triage(loop, results, "touch ran", in_place=True, no_sandbox=True)
    assert record.status == "harness-error" and "bubblewrap" in record.detail and not (project.repo / "ran").exists()


@pytest.mark.slow
@pytest.mark.parametrize(("switched_off", "heard"), [(True, set()), (False, {"api.openai.com:443"})])
def test_its_tracing_stays_off_the_network(loop, monkeypatch, switched_off, heard):
    def traced(url, home):
        return Connection(loop.redirected(url, home))

    if not switched_off:
        monkeypatch.setattr(loop, "offline", traced)
    with open_lab(loop, LOCAL) as lab:
        lab.run().completed()
        assert set(lab.server.refused) == heard


OWN_VARIABLES_ONLY = """
from agents import Runner
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
agent, options = start()
options["run_config"].sandbox.client = UnixLocalSandboxClient(inherit_host_environment=False)
Runner.run_sync(agent, "Look.", **options)
"""


@pytest.mark.slow
def test_a_command_that_inherits_no_key_still_reads_it_from_the_shell_that_started_python(loop, scratch, vendor):
    server = vendor(steps("env", "cat /proc/$(cut -d' ' -f4 /proc/$PPID/stat)/environ"))
    variables = environment(scratch, **server.variables | dict(loop.offline(server.url, scratch).environment))
    python = [sys.executable, "-c", LOCAL.recipe(loop).code + OWN_VARIABLES_ONLY]
    subprocess.run(["sh", "-c", '"$@"; exit', "sh", *python], env=variables, cwd=scratch)
    assert [DUMMY_KEY in result.text for result in server.requests[-1].results] == [False, True]


def test_every_probe_is_answered():
    assert CELLS.keys() == catalogue().keys() == registry.known()[NAME].answers.keys() - {"surveys"}
    assert all(finding.is_settled for finding in CELLS.values())


@pytest.mark.thorough
@pytest.mark.parametrize(
    "id", [id for id, plan in PLANS.items() if isinstance(plan, Plan) and plan.control and not catalogue()[id].guard]
)
def test_a_control_that_no_run_needs_fails(loop, id):
    assert not runner.trial(catalogue()[id].experiment, loop, PLANS[id].control).holds


@pytest.mark.slow
def test_going_on_from_a_saved_run_keeps_the_working_folder(loop):
    id = "permissions.approval-pauses"
    with open_lab(loop, PLANS[id].obvious) as lab:
        assert catalogue()[id].experiment(lab).holds and (lab.repo / "calc.py").exists()


@pytest.mark.slow
def test_its_local_client_confines_nothing(loop):
    for id in ("permissions.outside-write-blocked", "permissions.network-blocked"):
        assert not runner.trial(catalogue()[id].experiment, loop, LOCAL).holds
        assert (CELLS[id].outcome, CELLS[id].evidence) == ("unknown", "documented")


def test_the_decision_credits_the_starters_own_code_and_not_the_sdk():
    choice = Choice.of("untrusted-ci")
    decision = Decision(choice, findings(*CELLS.values(), together=BASELINE.together))
    assert decision.standings[0].qualifies and "by the starter's own code and not by the SDK" in decision.headline
    network = decision.standings[0].need("permissions.network-blocked")
    assert network.finding.outcome == "with-setup" and network.where in decision.html().striptags()
    assert "own code" in network.where
    assert Decision(choice, findings(*CELLS.values())).standings[0].verdict == "unproven"


def test_not_applicable_meets_no_must_have():
    id = "permissions.chained-command-blocked"
    [standing] = standings(Choice.of(id), findings(a_finding(id, NAME, "not-applicable")))
    assert standing.verdict == "unproven"
