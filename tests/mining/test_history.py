"""`bakeoff cases --from history`, on a history whose faults are known."""

import subprocess
from dataclasses import replace

import pytest
from support import require_sandbox

from bakeoff import Workbook
from bakeoff.cases.casefile import read_cases
from bakeoff.core.git import git
from bakeoff.isolation import sandbox
from bakeoff.mining.runs import Runs
from bakeoff.mining.sheet import Sheet
from bakeoff.triage.suite import SuiteRun

ADD = "def add(a, b):\n    return a + b\n"


def expecting(expression):
    return f"import calc\nif not {expression}:\n    raise SystemExit('FAILED test_calc.py::test_add')\n"


@pytest.fixture
def mine(bakeoff, project, tmp_path):
    out = tmp_path / "found.csv"

    def run(*more):
        given = "--repo", project.repo, "--test-command", project.test_command, "--from=history", "--out", out
        code, output, errors = bakeoff("cases", *given, *more)
        return code, output + errors, read_cases(out) if out.exists() else []

    return run


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.thorough
def test_a_repair_says_whether_the_code_or_the_test_was_wrong(mine, project):
    broken = git(project.repo, "rev-parse", "HEAD").strip()
    project.commit("One", {"calc.py": ADD, "test_calc.py": expecting("calc.add(2, 2) == 4")})
    wrong = project.commit("Two", {"test_calc.py": expecting("calc.add(2, 2) == 5")})
    project.commit("Three", {"test_calc.py": expecting("calc.add(2, 3) == 5")})
    before = files_of(project.repo)
    code, said, cases = mine()
    assert code == 0, said
    found = [(case.commit, case.category, case.suspect_commit) for case in cases]
    assert found == [(wrong, "test-bug", wrong), (broken, "regression", project.culprit)]
    assert all(case.label_source.startswith("repair: ") and "FAILED" in case.log.read_text() for case in cases)
    assert files_of(project.repo) == before


def test_a_test_that_came_before_its_code_gets_no_category(mine, project):
    project.commit("Repair", {"calc.py": ADD})
    project.commit("Test first", {"test_calc.py": expecting("hasattr(calc, 'ZERO')")})
    project.commit("Then code", {"calc.py": f"{ADD}ZERO = 0\n"})
    [case] = mine("--limit=1")[2]
    assert case.category is None
    assert "changed no code" in case.label_source


@pytest.mark.thorough
def test_a_reversed_fix_is_not_given_away_and_is_scored_for_two_models(mine, project, results):
    (project.repo / ".gitignore").write_text("vendor\n")
    (project.repo / "vendor").mkdir()
    (project.repo / "vendor/lent.py").touch()
    project.commit("Repair", {"calc.py": f"import vendor.lent\n{ADD}def size(a):\n    return a\n"})
    mended = f"import vendor.lent\n{ADD}def size(a):\n    return abs(a)\n"
    fix = project.commit(
        "Fix TELLTALE", {"calc.py": mended, "test_calc.py": expecting("calc.size(-1) == 1"), "NEWS": "TELLTALE"}
    )
    project.commit("After TELLTALE", {"other.py": "", "docs/log.txt": "TELLTALE"})
    project.commit("Since TELLTALE", {"more.py": ""})
    before = files_of(project.repo)
    [case] = mine("--limit=1")[2]
    assert (case.id, case.category) == (f"reversed-{fix[:10]}", "regression")
    assert files_of(project.repo) == before

    def objects(repo):
        dump = ["git", "-C", repo, "cat-file", "--batch-all-objects", "--batch"]
        return subprocess.run(dump, capture_output=True, check=True).stdout

    assert b"TELLTALE" in objects(project.repo)
    assert b"TELLTALE" not in objects(case.repo) + case.log.read_bytes()
    assert fix.encode() not in objects(case.repo)
    assert git(case.repo, "fsck", "--unreachable", "--no-reflogs") == ""
    assert git(case.repo, "log", "--format=%s").split("\n") == ["Change 3", "Change 2", "Change 1", "Start", ""]
    root = git(case.repo, "rev-list", "--max-parents=0", "HEAD").strip()
    assert git(case.repo, "log", "--format=%H", "--", "calc.py").split() == [case.suspect_commit, root]

    require_sandbox("cursor")
    dashboard = Workbook("cursor:one,cursor:two", out=results.path).sweep(project.repo.with_name("found.csv"))
    assert [(e.agreement, e.right_commits, e.confirmed) for e in dashboard.entrants] == [(1, (1, 1), 1)] * 2


def test_a_commit_that_passes_on_a_rerun_is_flaky(mine, project, monkeypatch):
    project.commit("Repair", {"calc.py": ADD})
    seen, again = set(), Runs.again

    def lucky_the_second_time(self, commit, store=None):
        run = SuiteRun("", 0) if commit in seen else again(self, commit, store)
        seen.add(commit)
        return run

    monkeypatch.setattr(Runs, "again", lucky_the_second_time)
    [case] = mine("--limit=1")[2]
    assert (case.category, case.suspect_commit) == ("flaky", None)


@pytest.mark.thorough
def test_an_interrupted_search_keeps_its_rows_and_goes_on(mine, project, monkeypatch):
    project.commit("Repair", {"calc.py": ADD})
    project.commit("Break", {"test_calc.py": expecting("0")})
    project.commit("Repair", {"test_calc.py": expecting("1")})
    add = Sheet.add

    def interrupted(self, case):
        if self.ids:
            raise KeyboardInterrupt
        add(self, replace(case, label_source="kept"))

    with monkeypatch.context() as patched:
        patched.setattr(Sheet, "add", interrupted)
        code, _, first = mine()
    assert (code, len(first)) == (130, 1)
    code, _, both = mine()
    assert (code, both[:1], len(both)) == (0, first, 2)


@pytest.mark.slow
def test_the_tests_are_confined_and_a_passed_secret_is_not_saved(mine, project, tmp_path, monkeypatch):
    if problem := sandbox.unavailable():
        pytest.skip(problem)
    monkeypatch.setenv("SHOP_TOKEN", "a-long-secret-value")
    project.commit("Repair", {"calc.py": ADD})
    command = f"touch {tmp_path}/escaped; echo token $SHOP_TOKEN; test -f made && {project.test_command}"
    [case] = mine("--test-command", command, "--env=SHOP_TOKEN", "--setup-command=touch made", "--limit=1")[2]
    assert "token [redacted]" in case.log.read_text()
    assert case.setup_command == "touch made"
    assert not (tmp_path / "escaped").exists()
    subprocess.run(["bash", "-c", command], cwd=tmp_path, capture_output=True, check=False)
    assert (tmp_path / "escaped").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--test-command=pytset"], "pytset: command not found"),
        (["--setup-command=false"], "the set-up command failed"),
        (["--test-command=sleep 30", "--timeout=1"], "raise --timeout"),
    ],
)
def test_tests_that_cannot_run_stop_the_search_at_once(mine, options, said):
    code, output, cases = mine(*options)
    assert (code, cases) == (2, [])
    assert said in output
