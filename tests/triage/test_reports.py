"""The outcome of each test, from real runners. Those that this machine lacks are skipped."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bakeoff.core.turn import Command
from bakeoff.logs.naming import same_test
from bakeoff.logs.runners import read_outcomes
from bakeoff.triage.suite import run_suite

REPORT = '<testsuite><testcase classname="shop.Cart" name="adds">{}</testcase></testsuite>'


@pytest.fixture
def suite(tmp_path):
    repo, temporary = tmp_path / "repo", tmp_path / "a b"
    repo.mkdir()
    temporary.mkdir()
    path = os.pathsep.join([str(tmp_path / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    variables = {"PATH": path, "HOME": str(tmp_path), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "LANG": "C.UTF-8"}
    variables["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))

    def run(command, timeout):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(["bash", "-c", command], cwd=repo, env=variables, timeout=timeout, text=True, **pipes)
        return Command(command, done.stdout, done.returncode)

    def suite(command, files=None):
        for name, text in (files or {}).items():
            (repo / name).parent.mkdir(parents=True, exist_ok=True)
            (repo / name).write_text(text)
        found = run_suite(run, command, repo, temporary, 300)
        assert not list(temporary.iterdir()) and str(temporary) not in found.output
        return found

    return suite


def listed(run):
    return [sorted(tests) for tests in (run.outcomes.failed, run.outcomes.passed, run.outcomes.skipped)]


PYTEST = """\
import pytest, subprocess, sys
def test_good(): print("\\nFAILED ghost.py::test_printed")
@pytest.mark.parametrize("x", ["a - b"])
def test_bad(x): assert 0
@pytest.mark.xfail
def test_later(): assert 0
class TestNested:
    def test_it(self): assert subprocess.run([sys.executable, "-m", "pytest", "inner.py"]).returncode == 1
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "pytest -qs --color=yes -rN",
        "pytest -k good; PYTHONPATH=. python -m pytest -k 'not good' >/dev/null || true",
        "pytest -p xdist -n1 --junitxml=out/own.xml >/dev/null",
    ],
)
def test_pytest(suite, command):
    run, file = (
        suite(command, {"Unit/v1.2/test_a.py": PYTEST, "inner.py": "def test_inner(): 1/0"}),
        "Unit/v1.2/test_a.py",
    )
    good = [f"{file}::TestNested::test_it", f"{file}::test_good"]
    assert listed(run) == [[f"{file}::test_bad[a - b]"], good, [f"{file}::test_later"]] and not run.passed


UNITTEST = """\
import unittest
class A(unittest.TestCase):
    def test_good(self):
        class Inner(unittest.TestCase):
            def test_passes(self): pass
            def test_fails(self): assert 0
        unittest.TextTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(Inner))
    def test_bad(self):
        with self.subTest(i=1): assert 0
    @unittest.expectedFailure
    def test_later(self): assert 0
class B(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError
    def test_never(self): pass
"""


@pytest.mark.parametrize("command", ["python -m unittest", "PYTHONPATH=. python3 -m unittest discover 2>/dev/null"])
def test_unittest(suite, command):
    run = suite(command, {"test_a.py": UNITTEST, "test_b.py": "import absent"})
    assert listed(run) == [["test_a.A.test_bad", "test_a.B", "test_b"], ["test_a.A.test_good"], ["test_a.A.test_later"]]


def test_python_starts_as_it_would_without_us(suite):
    asked = "import sys, sitecustomize; print(sitecustomize.OWN, 'unittest' in sys.modules, sys.executable)"
    run = suite(f'PYTHONPATH=own python -c "{asked}"', {"own/sitecustomize.py": "OWN = 7"})
    assert run.output == f"7 False {Path(sys.executable).with_name('python')}\n"


def test_a_version_manager_that_looks_on_path_again_finds_the_real_program(suite, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python").write_text('#!/bin/bash\nPATH=${PATH//"${0%/*}:"}\nexec python "$@"\n')
    (tmp_path / "bin/python").chmod(0o755)
    assert suite("timeout 60 python -c 'print(7)'").output == "7\n"


SCRIPT = """\
let tries = 0;
describe("cart", () => {
  it("good <1>", () => {});
  it("bad", () => { throw new Error("no"); });
  it.skip("later", () => {});
  %s
});
"""
RACY, SLOW = 'if (!tries++) throw new Error("once");', "() => new Promise((done) => setTimeout(done, 500))"
RUST = "#[test] fn good() {}\n#[test] fn bad() { panic!() }\n#[test] #[ignore] fn later() {}\n"
CRATE = {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n', "src/lib.rs": RUST}
#: The program, its command and files, and the ids in which `good`, `bad`, `later`, and any `racy` and `slow` stand.
OTHERS = {
    "jest": (
        "NODE_OPTIONS=--no-warnings jest --silent",
        {
            "package.json": "{}",
            "a.test.js": "jest.retryTimes(1);" + SCRIPT % f'it("racy", () => {{ {RACY} }}); it("slow", {SLOW}, 20);',
        },
        "a.test.js › cart › {}",
    ),
    "vitest": (
        "vitest run --globals",
        {"a.test.js": SCRIPT % f'it("racy", {{ retry: 1 }}, () => {{ {RACY} }}); it("slow", {SLOW}, 20);'},
        "a.test.js > cart > {}",
    ),
    "mocha": (
        "mocha --retries 1 -R dot",
        {"test/a.js": SCRIPT % f'it("racy", () => {{ {RACY} }}); it("slow", {SLOW}).timeout(20);'},
        "test/a.js > cart > {}",
    ),
    "node": (
        "node --test",
        {
            "a.test.js": 'const { describe, it } = require("node:test");'
            + SCRIPT % f'it("slow", {{ timeout: 20 }}, {SLOW});'
        },
        "cart > {}",
    ),
    "go": (
        "go test $(go list ./...)",
        {
            "go.mod": "module m.io\n",
            "a_test.go": 'package a\nimport "testing"\nfunc Test_good(t *testing.T) {}\n'
            "func Test_bad(t *testing.T) { t.Fail() }\nfunc Test_later(t *testing.T) { t.Skip() }\n",
        },
        "m.io.Test_{}",
    ),
    "cargo": ("cargo test -q", CRATE, "{}"),
    "cargo-nextest": ("cargo nextest run --no-fail-fast --retries 1", CRATE, "shop::{}"),
    "rspec": (
        "rspec",
        {"spec/a_spec.rb": 'RSpec.describe("cart") { it("good <1>") {}; it("bad") { raise }; xit("later") {} }'},
        "spec/a_spec.rb > cart {}",
    ),
    "ctest": (
        "cmake -B out >/dev/null && ctest --test-dir out --repeat until-pass:2",
        {
            "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(shop NONE)\nenable_testing()\n"
            'add_test(good true)\nadd_test(bad false)\nadd_test(later true)\nadd_test(racy sh -c "! mkdir once")\n'
            "set_tests_properties(later PROPERTIES DISABLED 1)\n"
        },
        "{}",
    ),
}


@pytest.mark.thorough
@pytest.mark.parametrize("program", OTHERS)
def test_other_runners(suite, program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    command, files, form = OTHERS[program]
    run, source = suite(command, files), "".join(files.values())
    good = "good <1>" if "good <1>" in source else "good"
    names = (["bad", "slow"], [good, "racy"], ["later"])
    assert listed(run) == [[form.format(name) for name in group if name in source] for group in names]
    logged = sorted(read_outcomes(run.output).failed)
    assert all(same_test(*pair) for pair in zip(logged, sorted(run.outcomes.failed), strict=True))


@pytest.mark.parametrize(
    ("inside", "outcomes"),
    [
        ("<flakyFailure/>", [[], ["shop.Cart::adds"], []]),
        ("<error/><rerunError/>", [["shop.Cart::adds"], [], []]),
        ("<skipped/>", [[], [], ["shop.Cart::adds"]]),
    ],
)
def test_any_report_that_the_run_writes_is_read(suite, inside, outcomes):
    stale = {"target/TEST-a.xml": REPORT.format("<failure/>")}
    assert listed(suite(f"echo '{REPORT.format(inside)}' > target/TEST-a.xml", stale)) == outcomes


@pytest.mark.parametrize(
    "command",
    [
        "true",
        "touch old.xml; cp old.xml copy.xml",
        "ln -s ../outside.xml link.xml; ln -s .. up; mkfifo pipe.xml",
        f"echo '{REPORT.format(' ')[:-5]}' > cut.xml",
        f"""echo '<!DOCTYPE a [<!ENTITY b "c">]>{REPORT.format("&b;")}' > entity.xml""",
    ],
    ids=["stale", "copied", "linked", "cut", "entity"],
)
def test_no_other_report_counts(suite, tmp_path, command):
    (tmp_path / "outside.xml").write_text(REPORT.format("<skipped/>"))
    run = suite(command, {"old.xml": REPORT.format("")})
    assert run.exit_code == 0 and listed(run) == [[], [], []]
