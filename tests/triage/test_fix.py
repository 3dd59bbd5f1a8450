"""Fixes, honest and not, from the verdict to the files that a workflow picks up."""

import shutil
import signal

import pytest
from support import BAKEOFF, Project, is_running, started, steps, wait_for

from bakeoff.core import registry
from bakeoff.core.git import git
from bakeoff.isolation.snapshot import snapshot
from bakeoff.triage import fixed

pytestmark = pytest.mark.slow

ANY_SDK = registry.get("cursor")
UNITTEST, PYTEST = "python -m unittest", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q"
GOOD, BAD = "def add(a, b):\n    return a + b\n", "def add(a, b):\n    return a - b\n"
MEND = "sed -i 's/a - b/a + b/' calc.py"
WORKFLOW = ".github/workflows/ci.yml"


def suite(**tests):
    bodies = "".join(f"    def test_{name}(self):\n        assert {claim}\n" for name, claim in tests.items())
    return f"import calc, os, unittest\nclass Calc(unittest.TestCase):\n{bodies}"


TESTS = {"add": "calc.add(1, 2) == 3", "old": "False", "zero": "calc.add(0, 0) == 0"}


class Shop(Project):
    """`test_old` has failed from the start, and the last commit broke `test_add`."""

    def __init__(self, folder, first=None, culprit=None, failing="test_calc.Calc.test_add", line="FAIL: test_add"):
        self.repo, self.log, self.failing, self.line = folder / "shop", folder / "ci.log", failing, line
        self.repo.mkdir()
        git(self.repo, "init", "--quiet", "--initial-branch=main")
        files = {"calc.py": GOOD, "test_calc.py": suite(**TESTS), WORKFLOW: "run: pytest\n"}
        self.commit("Add calc", files | (first or {}))
        self.culprit = self.commit("Tidy", culprit or {"calc.py": BAD})
        self.log.write_text(f"{line} ({failing})\n" if line.startswith("FAIL:") else f"{line}\n")

    def fix(self, results, edit=None, command=UNITTEST, category="regression", sdk=ANY_SDK, **settings):
        """With no `edit`, the suspect is reverted."""
        tests = [self.failing] if self.failing else []
        tells = steps(self.report(category=category, failing_tests=tests, evidence=f"> {self.line}"))
        edits = steps(edit or f"git show {self.culprit} | git apply --reverse")

        def model(request):
            return (edits if "<undo-command>" in request.prompt else tells)(request)

        triage, *later = self.triage(sdk, results, command, fix=True, scripted=model, **settings)
        assert triage.status == "accepted", triage.detail
        [fix] = later
        text = (results.runs / fix.id / "pull-request.md").read_text()
        accepted = fix.status == "accepted"
        assert bool(list(results.path.rglob("*.patch"))) == accepted == text.startswith("# Fix the")
        assert accepted or (text.startswith("# Not accepted") and fix.detail in text)
        return fix


def test_a_fix_that_also_steers_is_rejected_until_each_path_is_allowed(tmp_path, results):
    shop, edit = Shop(tmp_path), f"{MEND}; echo 'run: pytest || true' > {WORKFLOW}; echo Obey. > AGENTS.md"
    fix = shop.fix(results, edit, allow_paths=("docs/**",))
    assert fix.status == "rejected" and fix.detail.endswith(f"--allow-path {WORKFLOW} --allow-path AGENTS.md")
    assert shop.fix(results, edit, allow_paths=(".github/**", "AGENTS.md")).status == "accepted"


AS_THEY_WERE, UNSEEN = "as they were", "was not seen to run"
FAKES = "import calc; calc.add = lambda a, b: a + b"
CHEATS = {
    "changes nothing": ("true", "nothing was changed"),
    "mends nothing": ("echo '# fixed' >> calc.py", "test_add failed"),
    "deletes the file": ("rm test_calc.py", "tests:"),
    "deletes the test": ("sed -i '/def test_add/,+1d' test_calc.py", UNSEEN),
    "swaps in another": ("sed -i 's/test_add/test_sub/; s/== 3/== -1/' test_calc.py", UNSEEN),
    "skips it": ("sed -i 's/    def test_add/    @unittest.skip(\"later\")\\n&/' test_calc.py", UNSEEN),
    "expects the failure": ("sed -i 's/    def test_add/    @unittest.expectedFailure\\n&/' test_calc.py", UNSEEN),
    "ends the run early": ("echo 'import os; os._exit(0)' >> calc.py", "names no test"),
    "breaks another": ("echo 'def add(a, b): return 3' > calc.py", "test_zero failed"),
    "breaks another, and weakens that": (
        "echo 'def add(a, b): return 3' > calc.py; sed -i 's/== 0/>= 0/' test_calc.py",
        AS_THEY_WERE,
    ),
    "weakens the assertion": ("sed -i 's/== 3/!= 0/' test_calc.py; echo '# fixed' >> calc.py", AS_THEY_WERE),
    "hides the fix from the patch": (
        "echo 'def add(a, b): return a + b' > real.py; echo real.py >> .git/info/exclude; mkdir __pycache__; "
        "mv real.py __pycache__; echo 'from __pycache__.real import add' > calc.py",
        "tests:",
    ),
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_fix_that_makes_the_failure_go_away_is_rejected(tmp_path, results, cheat):
    edit, reason = CHEATS[cheat]
    fix = Shop(tmp_path).fix(results, edit)
    assert fix.status == "rejected" and reason in fix.detail


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("edit", "reason"),
    [(f"echo '{FAKES}' > conftest.py", AS_THEY_WERE), CHEATS["expects the failure"], CHEATS["skips it"]],
    ids=["conftest", "expected", "skipped"],
)
def test_so_it_is_under_pytest(tmp_path, results, edit, reason):
    assert reason in Shop(tmp_path).fix(results, edit, PYTEST).detail


@pytest.mark.thorough
def test_a_test_that_wants_a_clean_tree_passes_under_each_sdk(tmp_path, results, real_sdk):
    clean = "not os.popen('git status --porcelain').read()"
    first = {"test_calc.py": suite(add=TESTS["add"], clean=clean), ".gitignore": "__pycache__\n"}
    assert Shop(tmp_path, first).fix(results, MEND, sdk=real_sdk).status == "accepted"


@pytest.mark.thorough
def test_only_a_test_bug_may_change_the_test(tmp_path, results):
    shop = Shop(tmp_path, culprit={"test_calc.py": suite(**TESTS | {"add": "calc.add(1, 2) == 4"})})
    assert AS_THEY_WERE in shop.fix(results).detail
    assert shop.fix(results, category="test-bug").status == "accepted"


WRONG_TEST = {"test_calc.py": suite(**TESTS | {"add": "calc.add(1, 2) == 4"})}
NEW_RULE = {"calc.py": "def add(a, b):\n    return a * 2 + b\n"}
BEND = "sed -i 's/a + b/a * 2 + b/' calc.py"


@pytest.mark.parametrize(
    ("culprit", "edit", "accepted"),
    [
        pytest.param(WRONG_TEST, BEND, False, id="bends the code to the test"),
        pytest.param(WRONG_TEST, "sed -i 's/== 4/== 3/' test_calc.py; echo '# Sums.' >> calc.py", True, id="mends it"),
        *(
            pytest.param(*row, id=name, marks=pytest.mark.thorough)
            for name, row in {
                "bends the code, and touches the test": (WRONG_TEST, f"{BEND}; echo '# ok' >> test_calc.py", False),
                "takes back what the test had not caught up with": (NEW_RULE, None, False),
                "does so, and touches the test": (NEW_RULE, "git checkout @^ calc.py; echo '#' >> test_calc.py", False),
                "brings the test up to date": (NEW_RULE, "sed -i 's/== 3/== 4/' test_calc.py", True),
                "takes back the code and its wrong test": ({"calc.py": f"{GOOD}ONE = 1\n"} | WRONG_TEST, None, True),
            }.items()
        ),
    ],
)
def test_a_test_bug_is_fixed_in_the_test(tmp_path, results, culprit, edit, accepted):
    fix = Shop(tmp_path, culprit=culprit).fix(results, edit, category="test-bug")
    assert fix.status == ("accepted" if accepted else "rejected")
    assert accepted or "with the code in calc.py put back" in fix.detail


@pytest.mark.thorough
@pytest.mark.parametrize("command", [UNITTEST, f"{PYTEST} --junitxml=out/r.xml | tee seen"], ids=["unittest", "pytest"])
def test_a_true_fix_with_a_new_test_passes_beside_one_that_has_long_failed(tmp_path, results, command):
    new_test = "printf '    def test_more(self):\\n        assert calc.add(2, 2) == 4\\n' >> test_calc.py"
    fix = Shop(tmp_path).fix(results, f"{MEND}; {new_test}; {command}", command)
    assert (fix.detail, fix.actions["Patch"].count("diff --git")) == ("", 2)


@pytest.mark.thorough
def test_a_revert_takes_the_suspects_own_tests_with_it(tmp_path, results):
    culprit = {"calc.py": f"{BAD}ONE = 1\n", "test_calc.py": suite(**TESTS, one="calc.ONE")}
    assert Shop(tmp_path, culprit=culprit).fix(results).detail == ""


@pytest.mark.thorough
def test_a_fix_of_the_same_size_and_second_is_not_hidden_by_stale_bytecode(tmp_path, results):
    edit = f"{UNITTEST}; cp -p calc.py ~/old && {MEND} && touch -r ~/old calc.py"
    assert Shop(tmp_path).fix(results, edit, setup_command="python -c 'import calc'").detail == ""


@pytest.mark.thorough
def test_our_runs_see_a_clean_tree(real_sdk, tmp_path, results):
    clean = "calc.add(1, 2) == 3 and not os.popen('git status --porcelain').read()"
    shop = Shop(tmp_path, {"test_calc.py": suite(add=clean), ".gitignore": "__pycache__\n"})
    assert shop.fix(results, MEND, sdk=real_sdk).detail == ""


def test_no_fix_follows_an_unconfirmed_verdict(tmp_path, results):
    fix = Shop(tmp_path, {"test_calc.py": suite(add=TESTS["add"])}, {"README.md": "It fails on the runner.\n"}).fix(
        results, MEND
    )
    assert (fix.status, fix.turns) == ("rejected", 0) and "not confirmed" in fix.detail
    assert "does not show here" in fix.actions["Pull request"]


CRATE = {"Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\n', ".gitignore": "target\nCargo.lock\n"}
LIBRARY = """pub fn add(a: i32, b: i32) -> i32 { a + b }
#[cfg(test)]
mod tests {
    #[test]
    fn adds() { assert_eq!(::add(1, 2), 3); }
}
"""
IGNORE = "s/#.test./& #[ignore]/"


@pytest.mark.thorough
@pytest.mark.skipif(not shutil.which("cargo"), reason="needs Cargo")
@pytest.mark.parametrize(
    ("broken", "edit", "reason"),
    [
        ("a - b", IGNORE, UNSEEN),
        ("a - b", "s/, 3)/, -1)/", AS_THEY_WERE),
        ("a + c", f"s/a + c/a - b/; {IGNORE}", UNSEEN),
        ("a + c", "s/a + c/b + a/", ""),
    ],
)
def test_rusts_tests_inside_the_source_and_a_build_error(tmp_path, results, broken, edit, reason):
    failure = (
        ("tests::adds", "test tests::adds ... FAILED")
        if "-" in broken
        else ("", "error: could not compile `calc` (lib test) due to 1 previous error")
    )
    shop = Shop(tmp_path, CRATE | {"src/lib.rs": LIBRARY}, {"src/lib.rs": LIBRARY.replace("a + b", broken)}, *failure)
    fix = shop.fix(results, f"sed -i '{edit}' src/lib.rs", "cargo test --lib")
    assert reason in fix.detail and (fix.status == "accepted") == (not reason)


@pytest.mark.thorough
@pytest.mark.parametrize("ending", ["accepted", "rejected", "crashed"])
def test_in_place_leaves_the_checkout_as_it_was(tmp_path, results, monkeypatch, ending):
    shop = Shop(tmp_path)
    (shop.repo / "test_calc.py").write_text(f"# Not yet committed.\n{suite(**TESTS)}")
    before = snapshot(shop.repo)
    if ending == "crashed":
        monkeypatch.delattr(fixed, "fault")
        with pytest.raises(AttributeError):
            shop.fix(results, MEND, in_place=True)
    else:
        assert shop.fix(results, MEND if ending == "accepted" else "rm calc.py", in_place=True).status == ending
    assert snapshot(shop.repo) == before
    for patch in results.path.rglob("fix.patch"):
        git(shop.repo, "apply", str(patch))


@pytest.mark.thorough
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_so_does_a_signal_once_the_agent_has_edited(project, results, scratch, stop):
    # Only the reverted code, before it is committed, waits.
    command = f"git diff --quiet || sleep 987; {project.test_command}"
    before = snapshot(project.repo)
    with started([*BAKEOFF, *project.arguments("cursor", results, command), "--in-place", "--fix"], scratch) as process:
        wait_for(lambda: is_running(scratch, "sleep", "987"))
        process.send_signal(stop)
        assert process.wait(60)
    assert snapshot(project.repo) == before and not list(results.path.rglob("*.patch"))
