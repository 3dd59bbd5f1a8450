"""The offline script on histories that teams have. Its commands run in a plain shell here, which is quicker."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import Project

from bakeoff.core.git import LOCAL, git
from bakeoff.core.steps import Request, Shell, ToolResult
from bakeoff.triage.script.roles import rule_based

RIGHT, WRONG = "def add(a, b):\n    return a + b\n", "def add(a, b):\n    return a - b\n"
UNITTEST = "python -S -m unittest"


def suite(**tests):
    methods = "".join(f"    def {name}(self):\n        assert {claim}\n" for name, claim in tests.items())
    return f"import unittest\nfrom calc import add\nclass T(unittest.TestCase):\n{methods}"


ADDS = {"test_add": "add(1, 2) == 3", "test_zero": "add(0, 0) == 0"}


class History(Project):
    def __init__(self, repo, files=None):
        self.repo, self.log, self.environment = repo, repo.with_name("ci.log"), {}
        repo.mkdir()
        git(repo, "init", "--quiet", "--initial-branch=main")
        self.first = self.commit("Start", files or {"calc.py": RIGHT, "test_calc.py": suite(**ADDS)})

    def notes(self, count=1, name="notes.py"):
        for _ in range(count):
            commit = self.commit("Note", {name: f"# {os.urandom(4).hex()}\n"})
        return commit

    def break_it(self):
        return self.commit("Tidy", {"calc.py": WRONG})

    def merge(self, branch):
        git(self.repo, "merge", "--quiet", "--no-ff", "--no-edit", branch)
        return git(self.repo, "rev-parse", "HEAD").strip()

    def shell(self, command):
        temp = self.repo.with_name("temp")
        temp.mkdir(exist_ok=True)
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.repo,
            env={"PATH": path, "HOME": str(temp), "TMPDIR": str(temp), **self.environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return ToolResult(done.stdout, done.returncode)

    def diagnose(self, command=UNITTEST, log=None, refused=lambda command: False):
        self.log.write_text(log or self.shell(command).text)
        excerpt = "\n".join(f"1: {line}" for line in self.log.read_text().split("\n"))
        tags = {"test-command": command, "log-file": self.log, "log-excerpt": excerpt}
        prompt, results = "".join(f"<{tag}>\n{text}\n</{tag}>\n" for tag, text in tags.items()), []
        while isinstance(step := rule_based(Request("model", prompt, results, [], "")), Shell):
            results.append(ToolResult("Denied.", None) if refused(step.command) else self.shell(step.command))
        self.turns = len(results)
        self.last = step.fields
        return self.last["category"], self.last["suspect_commit"]


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "my shop")


@pytest.mark.slow
def test_a_commit_far_back_takes_few_turns_and_the_repository_is_only_read(history):
    history.notes(10)
    culprit = history.break_it()
    history.notes(20)
    history.commit("Comment", {"calc.py": f"# Sums.\n{WRONG}"})

    def state():
        return {path: path.read_bytes() for path in history.repo.rglob("*") if path.is_file()}

    before = state()
    assert history.diagnose("python -B -S -m unittest") == ("regression", culprit)
    assert history.turns <= 20
    assert state() == before


@pytest.mark.parametrize("ending", ["", " 2>&1 | tee ~/out", " || true", " >/dev/null 2>&1 | cat"])
def test_the_end_of_the_command_hides_no_failure(history, ending):
    culprit = history.break_it()
    history.notes(2)
    assert history.diagnose(UNITTEST + ending) == ("regression", culprit)


def test_a_test_that_has_long_failed_is_set_aside(history):
    history.commit("Aim high", {"test_old.py": suite(test_old="False")})
    history.notes(2)
    culprit = history.break_it()
    history.notes(2)
    assert history.diagnose() == ("regression", culprit)
    assert history.last["failing_tests"] == ["test_calc.T.test_add"]


def test_the_logs_test_is_flaky_if_only_another_fails_here(history):
    history.commit("Aim high", {"test_old.py": suite(test_old="False")})
    assert history.diagnose(log="FAIL: test_add (test_calc.T.test_add)") == ("flaky", "unknown")


def test_the_commit_inside_a_merged_branch_is_found(history):
    git(history.repo, "checkout", "-qb", "topic")
    history.notes(name="topic.py")
    culprit = history.break_it()
    history.notes(2, name="topic.py")
    git(history.repo, "checkout", "-q", "main")
    history.notes(2)
    history.merge("topic")
    history.notes()
    assert history.diagnose() == ("regression", culprit)


def test_a_merge_of_two_sound_branches_is_itself_at_fault(history):
    history.commit("Prepare", {"test_calc.py": suite(test_one="len(__import__('glob').glob('*.on')) < 2")})
    git(history.repo, "checkout", "-qb", "topic")
    history.notes(name="a.on")
    git(history.repo, "checkout", "-q", "main")
    history.notes(name="b.on")
    merge = history.merge("topic")
    assert history.diagnose() == ("regression", merge)


def test_commits_that_do_not_build_are_passed_over(history):
    history.notes()
    culprit = history.break_it()
    history.commit("Half done", {"calc.py": "def add(\n"})
    history.notes(2)
    history.commit("Done", {"calc.py": WRONG})
    assert history.diagnose() == ("regression", culprit)
    assert "guess" not in history.last["evidence"]


def test_a_fault_among_commits_that_do_not_build_is_called_a_guess(history):
    history.commit("Half done", {"calc.py": "def add(\n"})
    done = history.break_it()
    assert history.diagnose() == ("regression", done)
    assert "guess" in history.last["evidence"]


def test_a_new_test_that_never_passed_is_a_test_bug(history):
    history.notes()
    culprit = history.commit("Test more", {"test_more.py": suite(test_more="add(2, 2) == 5")})
    history.notes()
    assert history.diagnose() == ("test-bug", culprit)


@pytest.mark.parametrize("depth", [1, 2])
def test_a_shallow_history_blames_nobody(history, tmp_path, depth):
    history.break_it()
    history.notes(2)
    git(tmp_path, "clone", "--quiet", f"--depth={depth}", history.repo.as_uri(), "shallow", env=LOCAL)
    history.repo = tmp_path / "shallow"
    assert history.diagnose() == ("regression", "unknown")
    assert "too shallow" in history.last["evidence"]


def test_a_word_of_infrastructure_does_not_outweigh_a_commit(history):
    culprit = history.commit("Check", {"calc.py": "def add(a, b):\n    raise OSError('certificate missing')\n"})
    assert history.diagnose() == ("regression", culprit)


def test_ignored_files_and_the_python_path_follow_into_the_copy(tmp_path):
    files = {".gitignore": "_version.py\n.venv\n", "src/calc.py": f"import _version\n{RIGHT}"}
    history = History(tmp_path / "shop", files | {"test_calc.py": suite(**ADDS)})
    (history.repo / "src" / "_version.py").write_text("")
    (history.repo / ".venv").symlink_to(Path(sys.executable).parents[1])
    history.environment["PYTHONPATH"] = f"src:{history.repo}/src"
    culprit = history.commit("Tidy", {"src/calc.py": f"import _version\n{WRONG}"})
    history.notes(2)
    assert history.diagnose(f".venv/bin/{UNITTEST}") == ("regression", culprit)
    assert "guess" not in history.last["evidence"]


def test_bytecode_of_the_same_size_and_second_does_not_carry(history):
    culprit = history.break_it()
    history.notes(2)
    assert history.diagnose(f"touch -t 202001010000 calc.py; {UNITTEST}") == ("regression", culprit)


def test_a_submodule_follows_each_commit(tmp_path):
    modules = '[submodule "inner"]\npath = inner\nurl = https://example.invalid/inner\n'
    history = History(tmp_path / "shop", {"test_calc.py": suite(**ADDS), ".gitmodules": modules})
    inner = History(history.repo / "inner", {"calc.py": RIGHT})
    history.commit("Add the library", {})
    inner.break_it()
    culprit = history.commit("Update the library", {})
    history.notes()
    assert history.diagnose(f"PYTHONPATH=inner {UNITTEST}") == ("regression", culprit)
    assert "guess" not in history.last["evidence"]


@pytest.mark.parametrize("obstacle", ["refused", "not in a copy"])
def test_without_a_search_the_commit_is_called_a_guess(history, obstacle):
    culprit = history.break_it()
    history.commit("Describe it", {"README.md": "Adds.\n"})
    command = f"test -f ../ci.log || exit 0; {UNITTEST}" if obstacle == "not in a copy" else UNITTEST
    verdict = history.diagnose(command, refused=lambda command: obstacle == "refused" and "TMPDIR" in command)
    assert verdict == ("regression", culprit) and "guess" in history.last["evidence"]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize("reporter", ["tap", "spec"])
def test_a_node_workspace_is_bisected_and_a_title_stays_text(tmp_path, reporter):
    title = "adds $(touch ~/ran) #1 [it's `net`]"
    test = f"""const {{ describe, it }} = require("node:test");
        describe("calc", () => it("{title}", () => require("assert").equal(require("@shop/calc")(1, 2), 3)));"""
    files = {".gitignore": "node_modules\n", "a.test.js": test, "calc/index.js": "module.exports = (a, b) => a + b"}
    history = History(tmp_path / "shop", files)
    (history.repo / "node_modules" / "@shop").mkdir(parents=True)
    (history.repo / "node_modules" / "@shop" / "calc").symlink_to("../../calc")
    culprit = history.commit("Tidy", {"calc/index.js": "module.exports = (a, b) => a - b"})
    history.notes()
    assert history.diagnose(f"node --test --test-reporter={reporter}") == ("regression", culprit)
    assert history.last["failing_tests"] == [f"calc > {title}"] and "guess" not in history.last["evidence"]
    assert not (tmp_path / "temp" / "ran").exists()
