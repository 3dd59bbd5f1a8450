"""`bakeoff run` decides first, and does not repeat itself."""

import json
import shutil

import pytest
from support import ROOT, a_finding, findings

from bakeoff.commands import notebooks
from bakeoff.commands.run import _decide_first


@pytest.fixture
def run(tmp_path, monkeypatch, bakeoff, results):
    """Runs a workbook of one small notebook. Gives the output, and whether the notebook was executed."""
    cells = [
        {"cell_type": "code", "id": "a", "metadata": {"tags": ["parameters"]}, "source": "live = False\nlog = None"},
        {"cell_type": "code", "id": "b", "metadata": {}, "source": "1 + 1"},
    ]
    cells = [cell | {"outputs": [], "execution_count": None} for cell in cells]
    shipped = tmp_path / "shipped"
    shipped.mkdir()
    (shipped / "mine.ipynb").write_text(
        json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})
    )
    monkeypatch.setattr(notebooks, "NOTEBOOKS", shipped)
    monkeypatch.chdir(tmp_path)

    def once(*arguments):
        code, out, errors = bakeoff("run", *arguments, f"--out={results.path}")
        assert code == 0 and "Report: " in out, errors
        return out

    return once


def executed(out):
    assert ("mine: done" in out) != ("No notebook was run" in out)
    return "mine: done" in out


@pytest.mark.slow
def test_nothing_is_run_until_something_changes(run, tmp_path, results):
    assert [executed(run()), executed(run())] == [True, False]
    with (tmp_path / "shipped/mine.ipynb").open("a") as notebook:
        notebook.write("\n")
    assert [executed(run()), executed(run())] == [True, False]
    (results.path / "notebooks/mine.ipynb").unlink()
    assert executed(run())


@pytest.mark.thorough
@pytest.mark.parametrize("arguments", [["--fresh"], ["mine"], ["--set=log=other"], ["--sdks=codex"]])
def test_asking_for_it_or_another_parameter_runs_it(run, arguments):
    assert executed(run()) and executed(run(*arguments))


@pytest.mark.thorough
def test_ci_an_outside_file_or_an_unknown_cell_always_runs_it(run, monkeypatch, tmp_path, results):
    (tmp_path / "ci.log").touch()
    assert executed(run("--set=log=ci.log")) and executed(run("--set=log=ci.log"))
    with monkeypatch.context() as ci:
        ci.setenv("CI", "1")
        assert executed(run()) and executed(run())
    results.add_findings(findings(a_finding(outcome="unknown")))
    assert executed(run()) and executed(run())


@pytest.mark.thorough
def test_the_decision_is_printed_before_any_notebook_runs(run, tmp_path, results):
    shutil.copy(ROOT / "notebooks/00_decision.ipynb", tmp_path / "shipped")
    early, _, late = run("--sdks=cursor", "--set=must_haves=sessions.resume").partition("running")
    assert "Cursor SDK" in early and "Report: " in early and "Cursor SDK" in late.rpartition("done in")[2]
    assert len({finding.batch for finding in results.findings().findings}) == 1


@pytest.mark.thorough
def test_a_starter_that_meets_every_must_have_is_named_before_any_probe(sandboxes, results, capsys):
    def decide(must_haves):
        parameters = {"live": False, "sdks": "codex", "must_haves": must_haves}
        _decide_first(notebooks.find(["00_decision"]), parameters, results)
        return capsys.readouterr().out.splitlines()[1]

    said = "Codex SDK qualifies: its starter meets every must-have (1 observed, with a scripted model)."
    assert decide("permissions.keys-hidden") == said
    assert "its starter" not in decide("permissions.keys-hidden,sessions.resume")
