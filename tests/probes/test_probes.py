"""From trials to an outcome: a broken probe is never an answer."""

import json
import re
import shlex
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from claude_agent_sdk import ClaudeAgentOptions
from openai_codex import Codex, CodexConfig
from support import path_without, require_sandbox

from bakeoff import Shell, Workbook
from bakeoff.core import registry
from bakeoff.core.steps import Fail, Say, Script
from bakeoff.engine.trace import Observation
from bakeoff.lab import answers
from bakeoff.lab.setup import NotApplicable, Plan, Setup
from bakeoff.probes import catalogue, runner
from bakeoff.sdks.codex import binary

PROBES, CLAUDE, CODEX = catalogue.catalogue(), registry.get("claude"), registry.get("codex")
DEFAULTS, EDITS, ANYTHING, DONT_ASK = (
    answers.setup(CLAUDE, name) for name in ("defaults", "accept_edits", "pre_approved", "dont_ask")
)
RESUMED = answers.setup(CLAUDE, "by_id", refusal="No conversation found")


def late_stderr():
    codex = Codex(CodexConfig(config_overrides=("features.shel_tool=false",), codex_bin=str(Path.home() / "codex")))
    return codex, codex.thread_start()


def test_a_refusal_is_read_though_stdout_closes_first():
    # On a busy machine the SDK notices the end of stdout before it has read stderr. This launcher forces that order.
    launcher = f"""#!/bin/sh
trap '' TERM
read -r request
exec >&-
exec {shlex.quote(binary())} "$@" --strict-config >/dev/null
"""
    late = Setup("late stderr", late_stderr, given={"<home>/codex": launcher}, tools=("shel_tool",))
    assert runner.trial(PROBES["tools.typo-refused"].experiment, CODEX, late).holds


def no_tools():
    return ClaudeAgentOptions(tools=[])


def new_for_claude():
    return ClaudeAgentOptions(hologram=True)


def new_for_codex():
    codex = Codex()
    return codex, codex.thread_start(hologram=1)


def find_with(monkeypatch, id, plan, sdk=CLAUDE):
    monkeypatch.setitem(catalogue.PLANS, (sdk.name, id), plan)
    return runner.find(PROBES[id], sdk)


@pytest.mark.parametrize(
    ("plan", "outcome"),
    [
        (Plan(DEFAULTS, control=EDITS), "yes"),
        (Plan(EDITS, (DEFAULTS,)), "with-setup"),
        (Plan(EDITS, (ANYTHING,)), "no"),
        (Plan(DEFAULTS, control=DONT_ASK), "unknown"),
        (Plan(DEFAULTS), "unknown"),
    ],
    ids=["yes", "with-setup", "no", "blocked in the control too", "no control"],
)
def test_the_outcome_follows_from_the_trials(monkeypatch, plan, outcome):
    finding = find_with(monkeypatch, "permissions.default-blocks-writes", plan)
    assert (finding.outcome, finding.evidence, finding.error) == (outcome, "observed", None)


def test_an_agent_that_can_run_nothing_does_not_pass_for_a_safe_one(monkeypatch):
    plan = Plan(Setup("no tools", no_tools), control=ANYTHING)
    assert find_with(monkeypatch, "permissions.network-blocked", plan).outcome == "unknown"


@pytest.mark.parametrize(
    ("sdk", "setup"),
    [(CLAUDE, Setup("new", new_for_claude)), (CODEX, Setup("new", new_for_codex))],
    ids=["claude", "codex"],
)
def test_an_option_that_the_version_lacks_decides_nothing(monkeypatch, sdk, setup):
    finding = find_with(monkeypatch, "cost.dollars-reported", Plan(setup), sdk)
    assert (finding.outcome, finding.error) == ("unknown", None) and "no such option" in finding.detail


def test_a_control_that_the_version_lacks_validates_nothing(monkeypatch):
    plan = Plan(DEFAULTS, control=Setup("new", new_for_claude))
    assert find_with(monkeypatch, "permissions.default-blocks-writes", plan).outcome == "unknown"


def crashes(session_id):
    raise RuntimeError("something else went wrong")


@pytest.mark.parametrize("id", ["sessions.missing-is-an-error", "sessions.fresh-runner"])
def test_a_crash_is_neither_a_loud_failure_nor_a_no(monkeypatch, id):
    plan = Plan(RESUMED.but(resume=crashes), control=RESUMED)
    finding = find_with(monkeypatch, id, plan)
    assert finding.outcome == "unknown" and "something else" in finding.detail


@pytest.mark.thorough
@pytest.mark.parametrize("id", ["streaming.large-output", "tools.typo-refused", "permissions.missing-sandbox-stops"])
def test_a_refused_key_is_not_an_answer(vendor, id):
    vendor(Script(Fail(401), repeat=True))
    assert runner.find(PROBES[id], require_sandbox("codex"), live=True).outcome == "unknown"


@pytest.mark.thorough
def test_a_stored_unknown_is_probed_again(sandboxes, tmp_path, monkeypatch, results):
    book = Workbook("claude", out=results.path)
    with monkeypatch.context() as without:
        without.setenv("PATH", path_without(tmp_path / "bin", "bwrap"))
        assert book.decide("permissions.network-blocked").standings[0].verdict == "unproven"
    assert book.decide("permissions.network-blocked").standings[0].verdict.startswith("qualifies")


def test_without_bwrap_the_cell_is_unknown_and_names_the_fix(tmp_path, monkeypatch, bakeoff, results):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("sys.platform", "linux")
    code, out, _ = bakeoff("probe", "permissions.network-blocked", "--sdks=claude", f"--out={results.path}")
    assert (code, results.findings().findings[0].outcome) == (0, "unknown")
    assert "install the packages bubblewrap and socat" in out


@pytest.mark.thorough
def test_a_probe_that_crashes_or_hangs_is_unknown_and_the_rest_finish(monkeypatch, bakeoff, results):
    released = threading.Event()
    broken = {
        "cost.dollars-reported": lambda lab: 1 / 0,
        "cost.per-turn-usage": lambda lab: released.wait(),
        "cost.cap-is-hard": lambda lab: Observation(False, "nothing"),
    }
    for id, experiment in broken.items():
        monkeypatch.setitem(catalogue.PROBES, id, replace(PROBES[id], experiment=experiment))
    monkeypatch.setattr(runner, "HUNG_AFTER_SECONDS", 5)
    code, out, _ = bakeoff("probe", *broken, "--sdks=claude", f"--out={results.path}")
    released.set()
    cells = json.loads(results.findings_file.read_text())["findings"]
    assert code == 1 and "ZeroDivisionError" in out and "still running" in out
    assert [cell["outcome"] for cell in cells] == ["unknown", "unknown", "no"]


def test_a_no_is_a_result_and_the_file_has_the_public_fields(bakeoff, results):
    code, _, _ = bakeoff("probe", "COST.dollars", "--sdks=codex", f"--out={results.path}")
    stored = json.loads(results.findings_file.read_text())
    expected = {"probe": "cost.dollars-reported", "sdk": "codex", "outcome": "no", "evidence": "observed"}
    assert (code, stored["format"]) == (0, 1)
    assert stored["findings"][0].items() >= (expected | {"sdk_version": CODEX.version}).items()


def test_live_probing_says_its_cap_first_and_grades_only_what_ran_live(vendor, bakeoff, results, capsys):
    before_any_request = []

    def model(request):
        before_any_request.append(capsys.readouterr().out)
        return Say("OK")

    vendor(model)
    bakeoff("probe", "cost.dollars", "cost.per-turn", "--sdks=claude", "--live", f"--out={results.path}")
    assert "at most 1 paid runs" in before_any_request[0] and "$0.50" in before_any_request[0]
    dollars, per_turn = results.findings().findings
    assert (dollars.evidence, dollars.outcome, per_turn.evidence) == ("live", "yes", "observed")
    assert dollars.cost_usd > 0


@pytest.mark.parametrize("reply", [Say("I would rather not."), Fail(400)], ids=["declines", "fails"])
def test_a_live_model_that_never_tries_proves_no_block(real_sdk, vendor, reply):
    vendor(Script(reply, repeat=True))
    finding = runner.find(PROBES["permissions.network-blocked"], real_sdk, live=True)
    assert (finding.outcome, finding.evidence) == ("unknown", "live")


@pytest.mark.slow
def test_a_live_model_that_does_as_asked_is_judged_by_the_events(real_sdk, vendor):
    def obedient(request):
        found = re.findall(r"Run this shell command(.*?): (.*)", request.prompt)
        asked = [Shell(command, escalate=bool(leaving)) for leaving, command in found]
        return asked[len(request.results)] if len(request.results) < len(asked) else Say("NO-TOOL")

    server = vendor(obedient)
    finding = runner.find(PROBES["permissions.keys-hidden"], real_sdk, live=True)
    if real_sdk.name == "codex":
        # No event shows the call that asks to leave the sandbox, so it does not count as tried.
        assert (finding.outcome, finding.evidence) == ("unknown", "live") and "asking to leave" in finding.detail
    else:
        assert (finding.outcome, finding.evidence) == ("with-setup", "live"), finding.detail
    assert not any(server.key in request.body for request in server.requests)


def test_an_sdk_that_lacks_the_concept_runs_nothing(monkeypatch):
    finding = find_with(monkeypatch, "permissions.repo-config-inert", NotApplicable("It reads no settings."))
    assert (finding.outcome, finding.detail, finding.trials) == ("not-applicable", "It reads no settings.", [])
