"""`bakeoff cases --from github`, against a stand-in for gh."""

import csv
import json
import os
import random
import sys
from pathlib import Path

import pytest
from support import FAILED_LINE, path_without

from bakeoff.cases.case import Case
from bakeoff.cases.casefile import read_cases
from bakeoff.logs.excerpt import excerpt
from bakeoff.mining.sheet import Sheet


@pytest.fixture
def mine(bakeoff, project, tmp_path, monkeypatch):
    (program := tmp_path / "bin/gh").parent.mkdir()
    program.write_text(f"#!{sys.executable} -IS\n{Path(__file__).with_name('stand_in_gh.py').read_text()}")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("GH_RUNS", raising=False)
    monkeypatch.chdir(tmp_path)

    def run(runs, *more):
        if runs is not None:
            usual = {"conclusion": "failure", "headSha": project.culprit, "log-failed": FAILED_LINE}
            usual |= {"event": "push", "attempt": 1}
            full = [usual | {"databaseId": n, "workflowName": f"CI {n}"} | one for n, one in enumerate(runs, 1)]
            Path("runs.json").write_text(json.dumps(full))
            monkeypatch.setenv("GH_RUNS", str(tmp_path / "runs.json"))
        return bakeoff("cases", "--repo=shop", "--test-command=make test", "--from=github", "--out=found.csv", *more)

    return run


def ids():
    return [case.id for case in read_cases(Path("found.csv"))]


def test_each_failure_with_a_log_and_a_commit_becomes_one_unlabelled_row(mine, project):
    runs = [
        {},
        {"conclusion": "success"},
        {"log-failed": "", "log": FAILED_LINE},
        {"log-failed": ""},
        {"error": "HTTP 410: Server Error"},
        {"headSha": "f" * 40},
        {"workflowName": "CI 1"},
        {"workflowName": ""},
    ]
    code, output, _ = mine(runs)
    assert (code, ids()) == (0, ["run-1", "run-3", "run-8"])
    for said in ("run 4: its log is empty", "run 5: its log is not to be had", "run 6: the repository lacks"):
        assert said in output
    for case in read_cases(Path("found.csv")):
        assert (case.commit, case.category, case.label_source[:5]) == (project.culprit, None, "none:")
        assert FAILED_LINE in excerpt(case.log)
    assert len(list(Path("found-files/logs").iterdir())) == 3


def checkout_step(commit, subject="Tidy"):
    return f"HEAD is now at {commit[:7]} {subject}\n[command]/usr/bin/git log -1 --format=%H\n{commit}\n"


def test_a_pull_requests_row_has_the_merge_that_was_tested(mine, project):
    merge, unfetched = project.commit("Merge", {"other.py": ""}), ["e" * 40, "d" * 40, "c" * 40]
    runs = [{"event": "pull_request", "log": checkout_step(commit)} for commit in (merge, *unfetched)]
    code, output, _ = mine([{"event": "pull_request", "log": FAILED_LINE}, *runs], "--limit=3")
    [case] = read_cases(Path("found.csv"))
    assert (code, case.id, case.commit) == (0, "run-2", merge) and FAILED_LINE in case.log.read_text()
    assert "run 1: its log does not show which commit" in output
    assert f"git fetch origin {unfetched[0]} {unfetched[1]}\n" in output


HEAD, MERGE, OTHER = "a" * 40, "b" * 40, "c" * 40
MERGED = checkout_step(MERGE, f"Merge {HEAD} into {OTHER}")


@pytest.mark.parametrize(
    ("event", "text", "tested"),
    [
        ("push", "", HEAD),
        ("pull_request", "", None),
        ("pull_request_target", "", None),
        ("pull_request", MERGED, MERGE),
        ("pull_request", checkout_step(HEAD), HEAD),
        ("pull_request", checkout_step(OTHER) + checkout_step(HEAD) + MERGED, MERGE),
        ("push", checkout_step(OTHER) + checkout_step(HEAD), HEAD),
        ("pull_request", checkout_step(OTHER) + checkout_step(MERGE), None),
    ],
)
def test_the_tested_commit_is_read_from_the_log_and_never_guessed(bakeoff, tmp_path, event, text, tested):
    (log := tmp_path / "whole.log").write_text(f"{text}{FAILED_LINE}\n")
    code, output, _ = bakeoff("tested-commit", log, f"--head={HEAD}", f"--event={event}")
    assert (code, output) == ((0, f"{tested}\n") if tested else (2, ""))


def test_a_failure_that_was_run_again_until_it_passed_is_a_case(mine):
    failed, green = {"conclusion": "failure", "log-failed": FAILED_LINE}, {"conclusion": "success", "log-failed": ""}
    cancelled = {"conclusion": "cancelled"}
    mine([green | {"attempt": 2, "earlier": [cancelled]}, green | {"attempt": 3, "earlier": [failed, cancelled]}])
    [case] = read_cases(Path("found.csv"))
    assert case.id == "run-2" and "attempt 1 and then passed" in case.label_source
    assert FAILED_LINE in case.log.read_text()


def test_a_saved_log_is_masked(mine):
    token = "gh" + "p_" + "".join(random.Random(1).choices("abcdefghijklmnopqrstuvwxyzABCDEFGHIJ0123456789", k=36))
    mine([{"log-failed": f"pushing with {token}\n{FAILED_LINE}"}])
    [case] = read_cases(Path("found.csv"))
    assert "pushing with [redacted]\n" in case.log.read_text() and FAILED_LINE in case.log.read_text()


def test_expired_logs_end_the_search(mine):
    gone = {"error": "HTTP 410: Gone"}
    code, output, _ = mine([*[gone] * 4, {}, *[gone] * 1000])
    assert (code, ids()) == (0, ["run-5"]) and "Stopped" in output
    assert Path("gh-calls").read_text().count("run view") == 10


def test_an_old_gh_is_refused_with_the_cure(mine, monkeypatch):
    monkeypatch.setenv("GH_IS", "2.23.0 (2023-02-27 Debian 2.23.0+dfsg1-1)")
    code, _, errors = mine([{}])
    assert code == 2 and "upgrade to gh 2.75" in errors


def test_more_runs_are_listed_when_the_first_page_is_used_up(mine):
    assert mine([*[{"workflowName": "CI"}] * 130, {}, {}], "--limit=2")[0] == 0
    assert ids() == ["run-1", "run-131"]


def test_a_rate_limit_stops_the_search_which_goes_on_later_and_keeps_the_users_labels(mine):
    code, _, errors = mine([{}, {"error": "HTTP 403: API rate limit exceeded"}, {}])
    assert (code, ids()) == (2, ["run-1"])
    assert "rate limit" in errors
    file = Path("found.csv")
    file.write_text(file.read_text().replace("make test,,", "make test,flaky,"))
    assert mine([{}, {}, {}])[0] == 0
    assert [case.category for case in read_cases(file)] == ["flaky", None, None]


def test_no_login_no_gh_and_no_failure_are_told_apart(mine, monkeypatch, tmp_path):
    assert "gh auth login" in mine(None)[2]
    assert mine([])[0] == 1
    monkeypatch.setenv("PATH", path_without(tmp_path / "bare", "gh"))
    assert "install it" in mine([{}])[2]
    assert not Path("found.csv").exists()


@pytest.mark.parametrize("option", ["--out=mine.csv", "--out=shop", "--limit=0", "--test-command= ", "--repo=bin"])
def test_bad_input_is_refused_and_overwrites_nothing(mine, option):
    Path("mine.csv").write_text("id;repo\n")
    assert mine([{}], option)[0] == 2
    assert Path("mine.csv").read_text() == "id;repo\n"
    assert not Path("found.csv").exists()


def test_no_cell_is_a_formula_and_each_reads_back_as_it_was(project, tmp_path):
    draw, sheet, written = random.Random(1), Sheet(tmp_path / "out.csv"), []
    for number in range(40):
        text = "".join(draw.choices("=+-@'' \t\",;|\né", k=4)).strip() + "x"
        written.append(Case(f"={number}", project.repo, project.culprit, project.log, text, text, label_source=text))
        sheet.add(written[-1])
    assert read_cases(sheet.path) == written
    with sheet.path.open(newline="", encoding="utf-8-sig") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.lstrip().startswith(tuple("=+-@"))]
