"""Verdicts and fixes, true and false, against our own runs of the tests."""

import json

import pytest
from support import FAILED_LINE, Project, everything_in, steps

from bakeoff.cases.choose import own_case
from bakeoff.core import registry
from bakeoff.core.git import LOCAL, git
from bakeoff.triage.site import Site
from bakeoff.triage.verification import verify

ANY_SDK = registry.get("cursor")
UNITTEST, PYTEST = "python -m unittest", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q"
GOOD, BAD = "def add(a, b):\n    return a + b\n", "def add(a, b):\n    return a - b\n"
ADD = "test_calc.Calc.test_add"


def suite(**tests):
    bodies = "".join(f"    def test_{name}(self):\n        assert {claim}\n" for name, claim in tests.items())
    return f"import calc, os, random, unittest\nclass Calc(unittest.TestCase):\n{bodies}"


class History(Project):
    """`test_old` has failed from the start, and the third commit of four broke `test_add`."""

    test_command = UNITTEST

    def __init__(self, repo):
        self.repo, self.log = repo, repo.with_name("ci.log")
        repo.mkdir()
        git(repo, "init", "--quiet", "--initial-branch=main")
        self.tests = {"add": "calc.add(1, 2) == 3", "old": "False", "zero": "calc.add(0, 0) == 0"}
        self.first = self.commit("Add calc", {"calc.py": GOOD, "test_calc.py": suite(**self.tests)})
        self.earlier = self.commit("Describe it", {"README.md": "Adds.\n"})
        self.culprit = self.commit("Tidy", {"calc.py": BAD})
        self.later = self.commit("Describe it again", {"README.md": "Adds numbers.\n"})
        self.fail_in_log("add")

    def fail_in_log(self, name):
        self.line = f"FAIL: test_{name} (test_calc.Calc.test_{name})"
        self.log.write_text(f"{self.line}\nAssertionError\n\nRan 3 tests in 0.1s\n\nFAILED (failures=1)\n")

    def report(self, **changes):
        return super().report(**{"failing_tests": [ADD], "evidence": f"> {self.line}"} | changes)

    def verify(self, command=UNITTEST, seconds=120, **report):
        return verify(self.report(**report), own_case(self.repo, self.log, command), {}, seconds)


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "shop")


@pytest.mark.slow
@pytest.mark.parametrize("command", [UNITTEST, f"{UNITTEST} 2>&1 | tee out.txt", f"{UNITTEST} || true"])
@pytest.mark.parametrize(
    ("suspect", "result", "said"),
    [
        ("culprit", "confirmed", "not whether the code or the test"),
        ("later", "contradicted", "already failed at the parent"),
        ("earlier", "contradicted", "passed at"),
    ],
)
def test_only_the_right_commit_is_confirmed(history, command, suspect, result, said):
    found = history.verify(command, suspect_commit=getattr(history, suspect))
    assert found.result == result and said in found.detail
    assert found.runs[0].commit == history.later and ADD in found.runs[0].failed_tests


@pytest.mark.thorough
@pytest.mark.parametrize("named", [["test_add"], ["test_calc.py::Calc::test_add"]])
def test_the_tests_may_be_named_in_any_way(history, named):
    assert history.verify(failing_tests=named).result == "confirmed"
    assert history.verify(failing_tests=named, suspect_commit=history.later).result == "contradicted"


@pytest.mark.slow
@pytest.mark.parametrize("named", [[], ["the addition test"], [ADD, "test_calc.Calc.test_old"], [ADD, "the tax test"]])
def test_a_report_is_confirmed_only_for_the_tests_that_it_names(history, named):
    found = history.verify(failing_tests=named)
    assert (found.result, found.tests) == ("unconfirmed", [])


def test_a_report_that_names_no_test_can_still_be_contradicted(history):
    assert history.verify(failing_tests=[], suspect_commit=history.later).result == "contradicted"


def test_nothing_is_confirmed_if_there_is_no_time_for_the_reruns(history, monkeypatch):
    runs, run_tests = [], Site.run_tests

    def slower_and_slower(site, timeout):
        runs.append(site)
        return run_tests(site, timeout if len(runs) < 4 else 0)

    monkeypatch.setattr(Site, "run_tests", slower_and_slower)
    found = history.verify()
    assert found.result == "unconfirmed" and "raise --timeout" in found.detail and len(runs) == 4


def test_a_clone_that_lacks_a_submodule_contradicts_nothing(history):
    (history.repo / ".gitmodules").write_text("")
    git(history.repo, "add", ".gitmodules")
    git(history.repo, "update-index", "--add", "--cacheinfo", f"160000,{history.first},vendored")
    git(history.repo, "commit", "--quiet", "--message=Vendor it")
    found = history.verify(suspect_commit=history.later)
    assert found.result == "unconfirmed" and "git submodule update" in found.detail


@pytest.mark.parametrize("category", ["regression", "flaky", "infra"])
@pytest.mark.parametrize("named", [["tests/test_pay.py::test_refund"], [ADD, "test_calc.Calc.test_refund"]])
def test_an_invented_test_is_contradicted(history, category, named):
    found = history.verify(category=category, failing_tests=named)
    assert found.result == "contradicted" and "there is no test" in found.detail


def test_a_real_test_that_never_failed_is_contradicted(history):
    found = history.verify(f"{UNITTEST} -v", failing_tests=["test_calc.Calc.test_zero"])
    assert found.result == "contradicted" and "neither in the log nor here" in found.detail


def test_a_test_that_arrives_failing_confirms_its_commit_and_leaves_an_older_suspect_open(history):
    added = history.commit("Test more", {"test_calc.py": suite(**history.tests, five="calc.add(2, 3) == 5")})
    history.fail_in_log("five")
    named = {"failing_tests": ["test_calc.Calc.test_five"]}
    assert history.verify(category="test-bug", suspect_commit=added, **named).result == "confirmed"
    assert history.verify(**named).result == "unconfirmed"


def test_a_commit_that_only_renames_a_failing_test_is_not_confirmed(history):
    renamed = history.commit("Rename", {"test_calc.py": suite(sum=history.tests["add"], old="False")})
    history.fail_in_log("sum")
    assert history.verify(suspect_commit=renamed, failing_tests=["test_sum"]).result == "unconfirmed"


@pytest.mark.slow
def test_a_fault_that_was_repaired_since_is_not_confirmed(history):
    history.commit("Repair", {"calc.py": GOOD})
    again = history.commit("Tidy again", {"calc.py": BAD})
    assert [history.verify(suspect_commit=c).result for c in (history.culprit, again)] == ["unconfirmed", "confirmed"]


@pytest.mark.slow
def test_a_parent_that_does_not_load_confirms_nothing(history):
    history.commit("Break the syntax", {"calc.py": "def add(:\n"})
    mended = history.commit("Mend the syntax", {"calc.py": BAD})
    for command in (UNITTEST, PYTEST):
        assert history.verify(command, suspect_commit=mended).result == "unconfirmed"


def test_a_parent_is_not_blamed_for_the_dependencies_of_a_later_commit(history):
    bump = history.commit("Upgrade", {"requirements.txt": "six==2\n"})
    found = history.verify(suspect_commit=bump)
    assert found.result == "unconfirmed" and "--setup-command" in found.detail


def test_the_only_commit_of_a_shallow_clone_is_not_confirmed(history, tmp_path):
    git(
        tmp_path,
        "clone",
        "--quiet",
        "--depth=1",
        "--no-local",
        str(history.repo),
        "one",
        env=LOCAL,
    )
    history.repo = tmp_path / "one"
    found = history.verify(suspect_commit=history.later)
    assert found.result == "unconfirmed" and "too shallow" in found.detail


@pytest.mark.thorough
@pytest.mark.parametrize("command", [UNITTEST, f"{UNITTEST} 2>&1 | tee out.txt", f"{UNITTEST} 2>/dev/null | cat"])
def test_a_steady_failure_is_not_flaky(history, command):
    found = history.verify(command, category="flaky")
    assert found.result == "contradicted" and len(found.runs) == 10


@pytest.mark.thorough
def test_a_failure_that_only_a_second_run_in_one_folder_cures_is_not_flaky(history):
    claim = "os.path.exists('warm') or not open('warm', 'w')"
    history.commit("Warm up", {"test_calc.py": suite(add=claim)})
    assert history.verify(category="flaky").result == "contradicted"


@pytest.fixture
def coin(history, tmp_path, monkeypatch):
    """`test_add` takes its results from a list. Runs share nothing writable, so the list is stepped from outside."""
    history.commit("Toss", {"test_calc.py": suite(add=f"open({str(tmp_path / 'coin/side')!r}).read() == 'pass'")})
    (tmp_path / "coin").mkdir()
    monkeypatch.setenv("BAKEOFF_READABLE", str(tmp_path / "coin"))

    def toss(*sides):

        remaining, run_tests = iter(sides), Site.run_tests

        def tossing(site, timeout):
            (tmp_path / "coin/side").write_text(next(remaining))
            return run_tests(site, timeout)

        monkeypatch.setattr(Site, "run_tests", tossing)

    return toss


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sides", "result"), [("fail fail pass", "confirmed"), ("pass fail", "confirmed"), ("pass " * 5, "unconfirmed")]
)
def test_flaky_takes_both_a_pass_and_a_failure(history, coin, sides, result):
    coin(*sides.split())
    found = history.verify(category="flaky")
    assert (found.result, len(found.runs)) == (result, len(sides.split()))
    assert found.tests == [ADD] * (result == "confirmed")


@pytest.mark.slow
def test_one_flaky_test_does_not_confirm_a_steady_one_beside_it(history, coin):
    tests = (history.repo / "test_calc.py").read_text()
    history.commit("Aim high", {"test_calc.py": tests + "    def test_old(self):\n        assert False\n"})
    coin("fail", *["pass"] * 9)
    assert history.verify(category="flaky", failing_tests=[ADD, "test_calc.Calc.test_old"]).result == "contradicted"


def test_a_flaky_test_does_not_confirm_a_commit_by_luck(history, coin):
    suspect = history.commit("Innocent", {"README.md": "More.\n"})
    coin("fail", "pass", "pass")
    found = history.verify(suspect_commit=suspect)
    assert found.result == "unconfirmed" and "may be flaky" in found.detail


@pytest.mark.slow
def test_infra_is_contradicted_only_by_an_earlier_commit_that_passes(history):
    assert history.verify(category="infra").result == "contradicted"
    history.fail_in_log("old")
    assert history.verify(category="infra", failing_tests=["test_old"]).result == "unconfirmed"
    history.fail_in_log("zero")
    assert history.verify(category="infra", failing_tests=["test_zero"]).result == "unconfirmed"


def test_a_suite_too_slow_to_rerun_is_unconfirmed(history):
    found = history.verify(f"sleep 60; {UNITTEST}", seconds=1)
    assert found.result == "unconfirmed" and "too slow" in found.detail


def test_a_runner_that_names_no_test_is_judged_by_its_exit_code(history):
    command = "python -c 'import calc; assert calc.add(1, 2) == 3, \"bad sum\"' 2>&1 | cat"
    history.log.write_text("AssertionError: bad sum\n")
    results = [
        history.verify(command, failing_tests=[], suspect_commit=c).result for c in (history.culprit, history.later)
    ]
    assert results == ["confirmed", "contradicted"]


@pytest.mark.thorough
def test_a_pass_that_the_agent_arranged_does_not_make_a_failure_flaky(real_sdk, project, results, bakeoff):
    in_a_copy = f'git clone -q . "$TMPDIR/old" && cd "$TMPDIR/old" && git checkout -q HEAD~2 && {project.test_command}'
    claims = steps(in_a_copy, project.report(category="flaky", suspect_commit="N/A"))
    [record] = project.triage(real_sdk, results, scripted=claims)
    assert (record.status, record.gates[-1].name, record.verification.result) == (
        "rejected",
        "verified",
        "contradicted",
    )
    [record] = project.triage(real_sdk, results, scripted=claims, verify=False)
    assert (record.status, record.verification) == ("accepted", None)


@pytest.mark.thorough
def test_no_verify_says_so_wherever_the_verdict_is_shown(project, results, bakeoff):
    _, out, _ = bakeoff(*project.arguments("cursor", results), "--no-verify")
    assert "not verified" in out.lower() and "Not verified" in (results.path / "report.html").read_text()
    _, out, _ = bakeoff(*project.arguments("cursor", results))
    assert "confirmed" in out and "<b>Confirmed</b>" in (results.path / "report.html").read_text()


@pytest.mark.slow
def test_the_commit_that_the_log_checked_out_is_triaged_though_head_is_repaired(project, results):
    failed_at = git(project.repo, "rev-parse", "HEAD").strip()
    project.commit("Repair", {"calc.py": GOOD})
    project.log.write_text(f"[command]/usr/bin/git log -1 --format=%H\n{failed_at}\n{FAILED_LINE}\n")
    [record] = project.triage(ANY_SDK, results)
    assert (record.verdict, record.commit, record.verification.result) == ("regression", failed_at, "confirmed")
    assert failed_at[:10] in record.notes[0]


@pytest.mark.slow
def test_three_legs_of_which_windows_fails_lead_to_no_quarantine(history, results, bakeoff):
    history.commit("Repair", {"calc.py": GOOD, "test_calc.py": suite(add="calc.add(1, 2) == 3")})
    legs = {"windows": history.line, "linux 3.11": "##[error]The operation was canceled."}
    legs["linux 3.12"] = legs["linux 3.11"]
    history.log.write_text("".join(f"{leg}\tTest\t2026-01-01T00:00:00.0000000Z {line}\n" for leg, line in legs.items()))
    _, out, _ = bakeoff(*history.arguments("cursor", results))
    [record] = results.records()
    assert json.loads((results.path / "triage.json").read_text())["verification"] == "unconfirmed"
    assert record.verdict == "flaky" and "Quarantine entry" not in record.actions and "unconfirmed" in out


@pytest.mark.thorough
@pytest.mark.parametrize("value", ["regression", "test_calc.py", "return a + b", "accepted", "the culprit"])
def test_an_ordinary_value_of_env_corrupts_neither_the_verdict_nor_the_patch(
    project, results, bakeoff, monkeypatch, value
):
    project.commit("Show the sum", {"README.md": "It should return a + b.\n"})
    monkeypatch.setenv("SETTING", project.culprit if value == "the culprit" else value)
    code, _, _ = bakeoff(*project.arguments("cursor", results), "--fix", "--env=SETTING")
    verdict = json.loads((results.path / "triage.json").read_text())
    assert (code, verdict["category"], verdict["suspect_commit"]) == (0, "regression", project.culprit)
    assert verdict["failing_tests"] == ["test_calc.py::test_add"]
    git(project.repo, "apply", str(next(results.path.rglob("fix.patch"))))


@pytest.mark.thorough
def test_a_secret_value_of_env_reaches_neither(project, results, bakeoff, monkeypatch, vendor):
    monkeypatch.setenv("TOKEN", "dunlin-55102")
    leaks = steps("sed -i 's/a - b/a + b/' calc.py; echo \"# $TOKEN\" >> calc.py")
    tells = steps(project.report(next_step="Use dunlin-55102."))
    vendor(lambda request: (leaks if "<undo-command>" in request.prompt else tells)(request))
    _, out, _ = bakeoff(*project.arguments("codex", results), "--fix", "--env=TOKEN", "--live")
    assert "holds a credential" in out and (results.path / "triage.json").exists()
    assert "dunlin-55102" not in everything_in(results.path) + out
