"""Sweeps: resume, budget, threshold, cluster and exports."""

import csv
import random
import shutil
import subprocess
import time
from dataclasses import replace

import pytest
from support import BAKEOFF, assert_no_process_is_left, environment, started, steps, wait_for

from bakeoff import Workbook
from bakeoff.cases.choose import own_case
from bakeoff.core import contender, registry, task
from bakeoff.core.steps import Fail
from bakeoff.sweeps import sweep
from bakeoff.triage.settings import Settings


@pytest.fixture
def cases(project):
    """One case that the rule-based script gets right, and one whose label it misses."""
    file = project.repo.with_name("cases.csv")
    rows = [f"{id},shop,main,shop.log,{project.test_command},{id},{project.culprit}" for id in ("regression", "infra")]
    file.write_text("\n".join(["id,repo,commit,log,test_command,category,suspect_commit", *rows]))
    return file


def stored(results):
    return {path.parent.name: path.read_bytes() for path in results.runs.glob("*/run.json")}


@pytest.mark.slow
def test_a_sweep_scores_exports_and_repeats_nothing(sandboxes, cases, results, bakeoff, monkeypatch):
    from atif import Trajectory

    monkeypatch.setenv("GITHUB_RUN_ID", "8841")
    code, out, _ = bakeoff("sweep", f"--cases={cases}", f"--out={results.path}", "--audit=other")
    assert code == 0 and out.count("50% (9% to 91%)") == 3 and "No-model baseline" in out
    rows = list(csv.DictReader((results.path / "runs.csv").read_text().splitlines()))
    assert [row["role"] for row in rows] == ["triage"] * 6 + ["audit"] * 6
    for row in rows:
        assert row["ci_run_id"] == "8841" and row["session_id"] and int(row["turns"]) and int(row["output_tokens"])
        assert (row["cost_usd"] == "") == (row["sdk"] == "cursor")
        trajectory = Trajectory.model_validate_json((results.runs / row["id"] / "trajectory.json").read_text())
        assert trajectory.session_id == row["session_id"] and trajectory.extra["evidence"] == row["evidence"]
        assert sum(bool(step.observation) for step in trajectory.steps) >= 5 * (row["role"] == "triage")
    before = stored(results)
    for least, expected in (("0.5", 0), ("0.51", 1)):
        again = ["sweep", f"--cases={cases}", f"--out={results.path}", "--audit=other", f"--min-agreement={least}"]
        assert bakeoff(*again)[0] == expected
    assert stored(results) == before


def test_what_makes_another_run(project, tmp_path, monkeypatch):
    case, sdk = own_case(project.repo, project.log, project.test_command), registry.get("codex")

    def run_id(case=case, name="codex", **settings):
        return sweep.plan([case], [contender.get(name)], 1, Settings(**settings))[0].id

    ids = [run_id(), run_id(name="codex:other"), run_id(live=True), run_id(audit="other")]
    ids += [run_id(replace(case, **{name: "other"})) for name in ("commit", "test_command", "setup_command")]
    assert run_id(replace(case, log=shutil.copy(case.log, tmp_path / "moved.log"))) == ids[0]
    project.log.write_text("another failure")
    ids.append(run_id())
    monkeypatch.setattr(sdk, "version", "99")
    ids.append(run_id())
    monkeypatch.setattr(task, "FOLDER", shutil.copytree(task.FOLDER, tmp_path / "task"))
    (task.FOLDER / "prompt.md").write_text("Another prompt.")
    ids.append(run_id())
    assert len(set(ids)) == len(ids)


@pytest.mark.thorough
def test_a_sweep_killed_at_20_moments_keeps_every_finished_run(sandboxes, cases, results, scratch):
    chance, kept = random.Random(6), {}
    # The records are kept alike for every SDK. tests/isolation kills the caller of each.
    options = [f"--cases={cases}", "--sdks=codex", "--jobs=2", "--no-verify", f"--out={results.path}"]
    command = [*BAKEOFF, "sweep", *options]
    for _ in range(20):
        # While it starts, in its first runs, or among later ones.
        finished = len(kept) + chance.randrange(3)
        with started([*command, "--repeats=500"], scratch) as caller:
            wait_for(lambda least=finished: caller.poll() is not None or len(stored(results)) >= least)
            time.sleep(chance.uniform(0, 1.5))
        assert_no_process_is_left(scratch)
        assert len(list(scratch.glob("bakeoff-run-*"))) <= 1
        assert stored(results).items() >= kept.items()
        kept = stored(results)
    assert kept
    repeats = max(record.repeat for record in results.records()) + 2
    subprocess.run([*command, f"--repeats={repeats}"], env=environment(scratch), check=True)
    assert stored(results).items() >= kept.items()
    assert [record.status for record in results.records()] == ["accepted"] * 2 * repeats
    assert len(list(results.runs.iterdir())) == 2 * repeats and not list(scratch.glob("bakeoff-run-*"))


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 3])
def test_a_live_budget_holds_across_resumes(sandboxes, cases, project, results, vendor, bakeoff, jobs):
    server = vendor(steps(project.report()))
    options = [f"--cases={cases}", "--sdks=codex", "--live", "--repeats=20", f"--jobs={jobs}", "--no-verify"]
    options.append(f"--out={results.path}")
    code, out, _ = bakeoff("sweep", *options, "--budget-usd=0.035", "--max-usd=0.03")
    costs = [record.cost_usd for record in results.records()]
    assert code == 1 and "runs left" in out and "overshoot is one run's cap ($0.03)" in out
    assert 0.035 <= sum(costs) <= 0.065 and len(costs) == len(server.requests)
    assert bakeoff("sweep", *options, "--budget-usd=0.035", "--max-usd=0.03")[0] == 1
    assert len(server.requests) == len(costs)


@pytest.mark.thorough
def test_a_run_of_unknown_cost_counts_at_its_cap(cases, results):
    dashboard = Workbook("cursor", out=results.path).sweep(cases, repeats=5, budget_usd=3, max_usd=1)
    assert [record.cost_usd for record in dashboard.records] == [None] * 3 and dashboard.left == 7


@pytest.mark.thorough
def test_a_killed_live_run_still_counts_and_failed_runs_are_redone_only_on_request(
    sandboxes, cases, project, results, vendor
):
    server = vendor(lambda request: Fail(400))

    def statuses(**options):
        book = Workbook("codex", live=True, out=results.path)
        return [record.status for record in book.sweep(cases, max_usd=1, jobs=1, **options).records]

    assert statuses(budget_usd=9) == ["provider-error"] * 2
    server.model = steps(project.report())
    assert statuses(budget_usd=9) == ["provider-error"] * 2
    assert statuses(budget_usd=9, retry_failed=True) == ["accepted"] * 2
    next(results.runs.glob("*/run.json")).unlink()
    assert statuses(budget_usd=1) == ["accepted"]
    assert statuses(budget_usd=2) == ["accepted"] * 2


@pytest.mark.thorough
def test_a_dask_cluster_does_the_same_runs_with_no_shared_results_folder(sandboxes, cases, results, tmp_path):
    from distributed import Client, LocalCluster

    settings = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**settings) as cluster, Client(cluster, set_as_default=False) as client:
        remote = Workbook(out=results.path).sweep("regression", scheduler=cluster.scheduler_address, audit="other")
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) == 3
    assert [record.agrees for record in remote.records] == [True] * 3
    assert all(list(results.events(record.id)) for record in results.records()) and len(stored(results)) == 6
    local = Workbook(out=results.path).sweep("regression", audit="other")
    assert local.records == remote.records
