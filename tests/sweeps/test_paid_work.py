"""No paid run is lost, paid for twice or counted twice. A loopback server plays the vendor."""

import csv
import json
import signal
import subprocess
import time
from dataclasses import replace

import junitparser
import pytest
from support import BAKEOFF, a_finding, a_record, environment, findings, require_sandbox, steps, wait_for

import bakeoff as api
from bakeoff import InputError, Workbook
from bakeoff.cases.choose import choose_cases
from bakeoff.check import prober
from bakeoff.core import contender, git, progress
from bakeoff.core.errors import GatesFailed
from bakeoff.core.events import Event, Result, Usage
from bakeoff.core.record import Label
from bakeoff.core.sdk import Limits
from bakeoff.core.steps import Fail, Report, Shell
from bakeoff.probes import suite
from bakeoff.report.dashboard import Dashboard
from bakeoff.sweeps import keys
from bakeoff.sweeps.budget import Ledger
from bakeoff.triage import flow
from bakeoff.triage.settings import Settings


@pytest.fixture
def cases(project):
    def write(*labels):
        file = project.repo.with_name("cases.csv")
        rows = [f"c{n},shop,main,shop.log,{project.test_command},{label}" for n, label in enumerate(labels)]
        file.write_text("\n".join(["id,repo,commit,log,test_command,category", *rows]))
        return file

    return write


@pytest.fixture
def ends(monkeypatch, vendor):
    """For the sweep's own logic: each run ends with the next of these fields, and is then accepted."""
    vendor()

    class Endings(list):
        started = 0

    def triage(one, case, settings, results, run_id, **about):
        endings.started += 1
        fields = {"id": run_id, "contender": one.name, "cost_usd": 0.1, "started": f"{endings.started:03}"}
        fields |= {"max_usd": settings.limits.usd} | (endings.pop(0) if endings else {})
        results.save(record := a_record(one.sdk.name, case.id, "flaky", case.category, **fields, **about))
        return [record]

    endings = Endings()
    monkeypatch.setattr(flow, "triage", triage)
    return endings


def live(results, cases, sdks="codex", **options):
    return Workbook(sdks, True, results.path).sweep(cases, **{"budget_usd": 9, "jobs": 1, "verify": False} | options)


OUTAGE = {"status": "provider-error", "detail": "503 overloaded", "cost_usd": None}
SPENT = {"detail": "No credit is left.", "cause": "quota-spent"}


def test_a_corrected_label_rescores_every_stored_run_and_pays_for_none(ends, cases, results):
    assert [e.agreement for e in live(results, cases("infra"), "codex,claude").entrants] == [0, 0]
    assert live(results, cases("flaky")).entrants[0].agreement == 1 and ends.started == 2
    assert [(len(e.runs), e.agreement) for e in Dashboard(results.records()).entrants] == [(1, 1), (1, 1)]


def test_a_released_run_is_rescored_named_and_kept_out_of_its_reruns_row(ends, cases, results, capsys):
    [case], _ = choose_cases(cases("flaky"))
    old_key = keys.case_key(case, Label(category="infra"))
    results.save(a_record("codex", "c0", label="infra", id="old", case_key=old_key, task_key="0ld"))
    assert len(live(results, cases("flaky")).records) == 1 and "1 stored runs" in capsys.readouterr().out
    assert [(len(e.runs), e.agreement) for e in Dashboard(results.records()).entrants] == [(1, 1), (1, 1)]


def test_options_limits_variables_and_prices_make_another_run(monkeypatch):
    one, rates = contender.get("codex:m"), dict.fromkeys(Usage.model_fields, 1.0)
    changes = [{"limits": replace(Limits(), **{name: 7})} for name in ("turns", "usd", "seconds")]
    changes += [{}, {"env": ("A",)}, {"prices": {"m": rates}}, {"prices": {"m": rates | {"output": 2.0}}}]
    found = [keys.task_key(one, Settings(**change)) for change in changes]
    assert keys.task_key(one, Settings(prices={"m": rates, "other": rates})) in found
    assert keys.task_key(one, Settings(limits=Limits(30, 2, 600))) in found
    usual = one.sdk.triage
    monkeypatch.setattr(one.sdk, "triage", lambda task: replace(usual(task), code="other options"))
    assert len({*found, keys.task_key(one, Settings())}) == len(changes) + 1


def test_another_effort_makes_another_run():
    one = contender.get("codex")
    assert len({keys.task_key(replace(one, effort=effort), Settings()) for effort in ("low", "medium", "high")}) == 3


def test_runs_csv_has_the_runs_of_every_sweep_and_later_ones(ends, cases, results):
    def rows():
        return list(csv.DictReader((results.path / "runs.csv").read_text().splitlines()))

    live(results, cases(*["flaky"] * 4))
    ends.append({"model": "m", "effort": "high"})
    live(results, cases("infra"), "claude")
    assert [(row["sdk"], row["effort"]) for row in rows()] == [("codex", "")] * 4 + [("claude", "high")]
    # The second sweep corrected the first case's label.
    assert [row["expected_category"] for row in rows()] == ["infra", "flaky", "flaky", "flaky", "infra"]
    results.save(a_record(id="by-hand", repeat=None))
    assert "m, high effort" in Workbook(out=results.path).report().read_text()
    assert {row["id"] for row in rows()} == {record.id for record in results.records()} and len(rows()) == 6


def test_an_unpriced_contender_is_told_its_token_cap_before_it_spends(ends, cases, results, capsys):
    live(results, cases("flaky"), "codex:team-model,claude:claude-haiku-4-5", budget_usd=1)
    said = capsys.readouterr().out
    assert "codex:team-model has no known price, so each run is held to 500,000 tokens in place of $1" in said
    assert "Each run of claude:claude-haiku-4-5 is held to $1, or" in said


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:50],
        lambda text: text.replace('"category": "flaky",', "", 1),
        lambda text: text.replace('"cost_usd": 1.5', '"cost_usd": -1.5'),
        lambda text: text.replace('"cost_usd": 1.5', '"cost_usd": NaN'),
        lambda text: text.replace('"id": "', '"id": "../'),
    ],
)
def test_a_damaged_paid_record_is_named_kept_and_still_counted(ends, cases, results, capsys, damage):
    ends.append({"cost_usd": 1.5})
    live(results, file := cases("flaky"))
    [path] = results.runs.glob("*/run.json")
    path.write_text(damaged := damage(path.read_text()))
    assert live(results, file, budget_usd=2).left == 1 and ends.started == 1
    assert f"runs/{path.parent.name}/run.json is damaged" in capsys.readouterr().err
    assert live(results, file).left == 0 and ends.started == 2
    assert [kept.read_text() for kept in results.path.glob("abandoned/*/*/*/run.json")] == [damaged]
    assert Ledger(results, Settings(live=True)).charge(path.parent.name, None) == 2.1


def test_only_whole_events_show_that_a_failure_was_free_and_they_show_an_overshoot(results):
    ledger = Ledger(results, Settings(live=True, prices={"m": dict.fromkeys(Usage.model_fields, 1)}))
    results.save(record := a_record(id="run", options="code", **OUTAGE))
    events, end = results.runs / "run" / "events.jsonl", Event(kind="result", result=Result()).model_dump_json()
    response = Event(kind="usage", model="m", usage=Usage(input=3_000_000)).model_dump_json()
    assert ledger.charge("run", record) == 2
    for lines, charged in (([end], 0), ([], 2), ([response[:20], end], 2), ([response, end], 3)):
        events.write_text("".join(f"{line}\n" for line in lines))
        assert ledger.charge("run", record) == charged


def test_only_faults_of_others_are_retried_and_first_attempts_are_shown(ends, cases, results):
    own = [{"status": "limit"}, {"status": "provider-error", "cause": "context-full"}]
    ends += [{}, *own, OUTAGE]
    file = cases(*["flaky"] * 4)
    assert live(results, file).entrants[0].agreement == 0.25
    # With no budget for its retry, the failure stays in the score.
    assert live(results, file, retry_failed=True, budget_usd=0.2).entrants[0].agreement == 0.25
    after = live(results, file, retry_failed=True)
    assert ends.started == 5 and after.records[3].earlier_attempts == ["provider-error"]
    assert "On first attempts it agrees on 25%, and now on 50%" in " ".join(Dashboard(results.records()).notices)


@pytest.mark.parametrize("ending", [{"cost_usd": 0.6}, {"cost_usd": None, "at_token_cap": True}])
def test_a_run_that_a_small_budget_cut_short_can_be_redone(ends, cases, results, ending):
    ends.append({"status": "limit"} | ending)
    live(results, cases("flaky"), budget_usd=0.5)
    assert live(results, cases("flaky"), retry_failed=True).records[0].earlier_attempts == ["limit"]


def test_an_abandoned_run_counts_at_its_cost_and_at_its_cap_only_if_that_is_unknown(results):
    ledger = Ledger(results.create(), Settings(live=True))
    for fields, charged in (({"cost_usd": 0.25}, 0.25), (OUTAGE, 0.25), ({"status": "limit"}, 2.25)):
        results.save(a_record(id="run", **fields))
        results.abandon("run", keep=True)
        assert ledger.charge("run", None) == charged
    (results.runs / "run").mkdir()
    assert ledger.charge("run", None) == 4.25


@pytest.mark.parametrize(
    ("error", "runs"),
    [
        (SPENT, 1),
        ({"detail": "No.", "cause": "key-refused"}, 1),
        ({"detail": "503 overloaded"}, 3),
        ({"detail": "429: try again in 402 ms"}, 3),
        ({"detail": "429: see the page quotaincrease. This is not your usage limit."}, 3),
    ],
)
def test_an_outage_stops_one_contender_and_leaves_the_rest_to_resume(ends, cases, results, error, runs):
    ends += [OUTAGE | error, {}] * runs
    stopped = live(results, file := cases(*["flaky"] * 5), "codex,claude")
    assert (stopped.left, ends.started) == (5 - runs, 5 + runs)
    assert any(note.startswith("codex was stopped") and error["detail"] in note for note in stopped.notes)
    assert live(results, file, "codex,claude").left == 0 and ends.started == 10


def test_junit_and_the_estimate(ends, cases, results, bakeoff, tmp_path):
    ends += [{}, {}, OUTAGE | SPENT]
    file, prices = tmp_path / "out.xml", json.dumps({"m": dict.fromkeys(Usage.model_fields, 1)})
    options = [f"--cases={cases('flaky', 'infra', 'flaky', 'flaky')}", "--sdks=codex:m", "--live", "--jobs=1"]
    options += ["--budget-usd=9", f"--prices={prices}", f"--out={results.path}"]
    assert bakeoff("sweep", *options, f"--junit={tmp_path}")[0] == 2 and not ends.started
    code, out, _ = bakeoff("sweep", *options, f"--junit={file}")
    [written] = junitparser.JUnitXml.fromfile(str(file))
    assert (code, written.tests, written.failures, written.errors, written.skipped) == (1, 4, 1, 1, 1)
    assert "4 runs: about $0.69, if a run is" in out
    assert "1 runs: about $0.10, going by its 2 live runs" in bakeoff("sweep", *options)[1]


@pytest.mark.thorough
def test_a_refused_key_stops_a_real_sdk_at_once(real_sdk, vendor, cases, results):
    vendor(lambda request: Fail(401))
    stopped = live(results, cases(*["flaky"] * 3), real_sdk.name)
    assert stopped.left == 2 and "refuses the key" in " ".join(stopped.notes)


@pytest.mark.slow
def test_an_auditors_outage_is_retried_alone(sandboxes, vendor, cases, project, results):
    server = vendor(lambda request: Report(project.report()) if "responses" in request.path else Fail(400))
    [first] = live(results, cases("regression"), audit="claude").records
    assert first.status == "rejected"
    server.model, server.requests = steps({"accept": True, "unsupported_claims": []}), []
    [second] = live(results, cases("regression"), audit="claude", retry_failed=True).records
    assert second.agrees and second.session_id == first.session_id and second.earlier_attempts == ["rejected"]
    assert all("messages" in request.path and project.culprit in request.body for request in server.requests)
    assert second.verdict_cost_usd > second.cost_usd and (results.runs / second.id / "triage.json").exists()


@pytest.mark.thorough
def test_an_interrupted_live_sweep_resumes_and_stays_apart_from_offline_runs(vendor, cases, project, results, scratch):
    require_sandbox("codex")
    server = vendor(lambda request: Shell("sleep 600") if server.requests else Report(project.report()))
    file = cases("regression", "regression")
    options = [f"--cases={file}", "--sdks=codex", "--live", "--budget-usd=9", "--jobs=1", "--no-verify"]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    command = [*BAKEOFF, "sweep", *options, f"--out={results.path}"]
    with subprocess.Popen(command, env=environment(scratch, **server.variables)) as caller:
        try:
            wait_for(lambda: len(server.requests) == 2 or caller.poll() is not None)
        finally:
            caller.send_signal(signal.SIGINT)
    [kept] = results.records()
    assert caller.returncode == 130
    server.model = steps(project.report())
    # The run that was cut off counts at its cap.
    assert live(results, file, budget_usd=2).left == 1 and len(server.requests) == 2
    assert live(results, file).records[0] == kept and len(server.requests) == 3
    offline = Workbook("codex", out=results.path).sweep(cases("regression"), verify=False)
    assert [record.evidence for record in offline.records] == ["observed"] and len(server.requests) == 3
    rows = {entrant.name: len(entrant.runs) for entrant in Dashboard(results.records()).entrants}
    assert rows == {"codex (live)": 2, "codex (observed)": 1} and results.record(kept.id) == kept


def test_ctrl_c_during_a_clone_is_no_failure_of_the_run(project, results, tmp_path, monkeypatch):
    (killed := tmp_path / "git").write_text(
        f'#!/bin/sh\ncase "$*" in *pack-objects*|*" clone "*) kill -INT $$;; esac\nexec {git._PROGRAM} "$@"\n'
    )
    killed.chmod(0o755)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.setattr(git, "_PROGRAM", str(killed))
    with pytest.raises(KeyboardInterrupt):
        project.triage(require_sandbox("codex"), results)
    assert not list(results.records())


def test_ctrl_c_while_probing_keeps_the_finished_findings(results, monkeypatch):
    def find(probe, sdk, *_):
        if probe.id == "sessions.fork":
            wait_for(lambda: arrived)
            raise KeyboardInterrupt
        return a_finding(probe.id)

    arrived, each = [], suite.each
    monkeypatch.setattr(prober, "find", find)
    monkeypatch.setattr(suite, "each", lambda *a: each(*a[:3], lambda value: (a[3](value), arrived.append(value))))
    with pytest.raises(KeyboardInterrupt):
        Workbook("claude", out=results.path).probe("sessions.fork", "tools.allowlist")
    assert [finding.probe for finding in results.findings().findings] == ["tools.allowlist"]


def test_probe_writes_junit(results, monkeypatch, bakeoff, tmp_path):
    outcomes = {"claude": "yes", "codex": "no", "cursor": "unknown"}
    monkeypatch.setattr(prober, "find", lambda probe, sdk, *_: a_finding(probe.id, sdk.name, outcomes[sdk.name]))
    assert bakeoff("probe", "sessions.fork", f"--junit={tmp_path / 'p.xml'}", f"--out={results.path}")[0] == 0
    [written] = junitparser.JUnitXml.fromfile(str(tmp_path / "p.xml"))
    assert (written.tests, written.failures, written.skipped) == (3, 1, 1)


def test_a_weaker_finding_does_not_replace_a_live_one(results):
    def after(**fields):
        results.add_findings(findings(a_finding(**fields)))
        return results.findings().findings[0].detail

    assert after(detail="offline") == after(evidence="live", outcome="unknown") == "offline"
    assert after(evidence="live", detail="paid") == after(outcome="no") == "paid"
    assert after(evidence="live", outcome="unknown", error="401") == "paid" and results.findings().errors()
    assert after(sdk_version="2", detail="upgraded") == "upgraded" and not results.findings().errors()
    assert after() == "paid"
    assert after(evidence="live", outcome="no", detail="paid again") == "paid again"


def test_redirected_output_gets_progress_lines(monkeypatch, capsys):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0.01)
    with progress.progress("sweep", "run", 5, 1) as advance:
        advance()
        wait_for(lambda: time.sleep(0.02) or "sweep: 2 of 5 runs after" in capsys.readouterr().err, 20)


def test_a_triage_that_fails_its_gates_is_an_error_only_on_request(results, monkeypatch, project):
    rejected = a_record(status="rejected", detail="evidence: invented")
    monkeypatch.setattr(flow, "triage", lambda *_, **__: [rejected])
    book, own = Workbook("codex", out=results.path), {"repo": project.repo, "log": project.log, "test_command": "x"}
    assert book.triage(**own, fail_on_gates="false").runs == [rejected]
    with pytest.raises(GatesFailed, match="evidence: invented"):
        book.triage(**own, fail_on_gates="true")


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: Workbook(sdk="claude"), "Did you mean 'sdks'"),
        (lambda: Workbook().triage(max_turn=3), "Did you mean 'max_turns'"),
        (lambda: Workbook().sweep(fix=True), "has no option 'fix'"),
        (lambda: Workbook().decide(), "must_haves"),
        (lambda: Dashboard([]).paired(alpha=1), "no option 'alpha'"),
        (lambda: api.contender("a", "claude", modle="m"), "Did you mean 'model'"),
        (lambda: api.Usage(inputs=1), "Did you mean 'input'"),
        (lambda: api.Shell(cmd="ls"), "no option 'cmd'"),
    ],
)
def test_a_wrong_keyword_is_bad_input(call, said):
    with pytest.raises(InputError, match=said):
        call()
