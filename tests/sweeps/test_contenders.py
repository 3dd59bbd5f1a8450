"""One SDK, twice in one comparison."""

import csv
import json
import linecache
import runpy

import pytest

from bakeoff import Workbook
from bakeoff.core import contender
from bakeoff.sweeps import sweep
from bakeoff.triage.settings import Settings

RECIPE = """
from dataclasses import replace

WANTED = "from-the-recipe"
UNUSED = 1

def chosen():
    return WANTED

def recipe(options):
    return replace(options, model=chosen())
"""


@pytest.fixture(autouse=True)
def no_named_contenders(monkeypatch):
    monkeypatch.setattr(contender, "NAMED", {})


@pytest.mark.thorough
def test_two_models_of_one_sdk_are_run_paired_and_resumed_apart(real_sdk, results, bakeoff):
    names = [f"{real_sdk.name}:{model}" for model in ("org/one", "org/two:8b")]
    dashboard = Workbook(names, out=results.path).sweep("regression", verify=False)
    assert [(r.contender, r.model, r.status) for r in dashboard.records] == [
        (name, name.partition(":")[2], "accepted") for name in names
    ]
    assert [row[:3] for row in dashboard.paired().rows] == [[*(f"{name} (observed)" for name in names), 1]]
    # The rows are in the order in which the runs started, and these start side by side.
    rows = csv.DictReader((results.path / "runs.csv").read_text().splitlines())
    assert sorted(row["contender"] for row in rows) == names

    # As `--model` stored it before there were contenders.
    first, path = dashboard.records[0], results.runs / dashboard.records[0].id / "run.json"
    path.write_text(json.dumps(first.model_dump(exclude={"contender"})))
    again = ["--cases=regression", "--no-verify", f"--sdks={real_sdk.name}", "--model=org/one", f"--out={results.path}"]
    code, out, _ = bakeoff("sweep", *again)
    assert code == 0 and "1 of 1 runs were already" in out and names[0] in out and results.record(first.id) == first


@pytest.mark.thorough
def test_a_triage_labels_each_contender_and_its_auditor(sandboxes, results, bakeoff):
    triage = Workbook("cursor:a,cursor:b", out=results.path).triage(audit="codex", verify=False)
    assert [record.contender for record in triage.records] == ["cursor:a", "codex", "cursor:b", "codex"]
    assert [row[1] for row in triage.cost().rows][1::2] == ["audit of cursor:a", "audit of cursor:b"]
    assert len(triage.gates().to_frame().columns) == 3 and bakeoff("report", results.path)[0] == 0
    assert all(f" · {model} <" in (results.path / "report.html").read_text() for model in "ab")


def test_a_recipe_counts_in_the_key_by_what_it_uses(tmp_path):
    def run_id(source, name="ours"):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.py"
        path.write_text(source)
        ours = contender.contender(name, "claude", recipe=runpy.run_path(str(path))["recipe"])
        return sweep.plan(["regression"], [ours], 1, Settings())[0].id

    assert run_id(RECIPE) == run_id(RECIPE.replace("UNUSED = 1", "UNUSED = 2"))
    edits = [("model=", "effort="), ("return WANTED", "return WANTED * 2"), ("from-the", "from-a")]
    ids = [run_id(RECIPE), run_id(RECIPE, "theirs"), *(run_id(RECIPE.replace(*edit)) for edit in edits)]
    assert len(set(ids)) == len(ids)


@pytest.mark.thorough
def test_a_recipe_reaches_a_dask_worker_that_lacks_its_file(sandboxes, results):
    from distributed import LocalCluster

    # As in a notebook, where a cell's source is in this process's line cache and nowhere else.
    names, cell = {}, "/no-such-folder/cell.py"
    linecache.cache[cell] = (len(RECIPE), None, RECIPE.splitlines(keepends=True), cell)
    exec(compile(RECIPE, cell, "exec"), names)
    contender.contender("ours", "claude", recipe=names["recipe"])
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        book = Workbook("ours,claude", out=results.path)
        ours, plain = book.sweep("regression", scheduler=cluster.scheduler_address, verify=False).records
    assert (ours.contender, ours.status, plain.status) == ("ours", "accepted", "accepted")
    assert ours.model == "from-the-recipe" != plain.model and "def chosen" in ours.options


@pytest.mark.slow
def test_an_interrupted_sweep_says_what_it_kept_and_shows_no_frames(results, monkeypatch):
    book, run = Workbook("cursor", out=results.path), sweep.Planned.run

    def interrupted(planned, *rest):
        if planned.case == "infra":
            raise KeyboardInterrupt
        return run(planned, *rest)

    monkeypatch.setattr(sweep.Planned, "run", interrupted)
    with pytest.raises(KeyboardInterrupt) as stop:
        book.sweep("flaky,infra", jobs=1, verify=False)
    assert stop.value._render_traceback_() == [
        "Interrupted: 1 of 2 runs are finished and kept. Run this again to resume."
    ]
    assert [row["case"] for row in csv.DictReader((results.path / "runs.csv").read_text().splitlines())] == ["flaky"]
