"""What a patch may touch, which part of it is code, and what our runs must show."""

import json
import random

import pytest
from support import Project

from bakeoff.core.git import git
from bakeoff.triage import fixed, steering
from bakeoff.triage.halves import code_only, with_old_tests, without_code
from bakeoff.triage.patch import LINK, PLAIN, PROGRAM, SUBMODULE, Entry, Store, changed
from bakeoff.triage.suite import SuiteRun

WORKFLOW = """on: {push: {paths: [src/calc.py]}}
jobs:
  test:
    steps:
      - uses: ./tools/prepare
      - run: ruff check src/calc.py && npx vitest run src/ && python -m doctest src/calc.py
      - run: python3 -u ${{ github.workspace }}/tools/gate.py && python -m tools.lint
      - run: cd tools && ./build && make check && npm run lint
"""
REPOSITORY = {
    ".github/workflows/ci.yml": WORKFLOW,
    "AGENTS.md": "Run `python src/calc.py` to try it. See @docs/style.md",
    "CLAUDE.md": Entry(LINK, "docs/guide.md"),
    "Dockerfile": "CMD python src/calc.py",
    "Makefile": "check: lint\n\tpython tools/check.py\nlint:\n\t$(PYTHON) tools/more.py\nrun:\n\tpython src/calc.py\n",
    "package.json": json.dumps({"scripts": {"prelint": "node tools/lint.js", "start": "node src/server.js"}}),
    "tools/build": Entry(PROGRAM, ". ./tools/env\nbash helper.sh"),
    "src/cli.py": Entry(PROGRAM, ""),
    "library": Entry(SUBMODULE, "1"),
    "tests/test_calc.py": "",
}


def steered(edits, commands="sh tests/run.sh; python tests/test_calc.py"):
    """An entry's id is its text here. None deletes a file."""
    old, new = (
        {
            path: Entry(PLAIN, file) if isinstance(file, str) else file
            for path, file in files.items()
            if file is not None
        }
        for files in (REPOSITORY, REPOSITORY | edits)
    )
    return list(steering.steering(old, new, lambda entry: entry.id if entry else "", commands, ["tests/test_calc.py"]))


STEERS = """.github/workflows/ci.yml .GitHub/workflows/new.yml .gitlab-ci.yml .circleci/config.yml .unheard-of/jobs
    Jenkinsfile azure-pipelines.yml ci/anything.py docs/CODEOWNERS sub/action.yml Makefile sub/justfile tox.ini
    .gitattributes src/.gitignore .gitmodules .husky/pre-commit hooks/pre-push githooks/common lefthook.yml .envrc
    AGENTS.md src/deep/agents.md AGENTS.override.md Claude.local.md QWEN.md docs/team.instructions.md .cursorrules
    .claude/settings.json sub/.codex/config.toml .mcp.json opencode.json docs/style.md docs/guide.md
    tests/run.sh tools/prepare/index.js tools/gate.py tools/lint.py tools/env tools/helper.sh tools/check.py
    tools/more.py tools/lint.js ci/environment.yml environment.deploy.yml"""
ORDINARY = """src/calc.py src/server.js src/agents.py src/hooks/useCart.js src/ci/report.py tests/test_calc.py README.md
    CHANGELOG.md docs/usage.md pyproject.toml data/rates.yaml tools/unused.sh pnpm-lock.yaml conda-lock.yml
    environment.yml pubspec.yaml package-lock.json uv.lock go.sum"""


@pytest.mark.parametrize("path", STEERS.split())
def test_a_path_that_steers_is_found(path):
    assert steered({path: "edited", "src/calc.py": "mended"}) == [path]


def test_ordinary_paths_are_not():
    manifest = json.dumps(json.loads(REPOSITORY["package.json"]) | {"version": "2"})
    edits = dict.fromkeys(ORDINARY.split(), "edited") | {"package.json": manifest, "src/cli.py": Entry(PROGRAM, "x")}
    assert steered(edits) == []


@pytest.mark.parametrize(
    ("edits", "found"),
    [
        ({".github/workflows/ci.yml": None, "old.txt": WORKFLOW}, ".github/workflows/ci.yml"),
        ({"src/notes": Entry(LINK, "../.github")}, "src/notes"),
        ({"library": Entry(SUBMODULE, "2")}, "library"),
        ({"src/cli.py": ""}, "src/cli.py"),
        ({"src/new.py": Entry(PROGRAM, "")}, "src/new.py"),
        ({"build/nightly.yaml": "stages:\n- test"}, "build/nightly.yaml"),
        ({"package.json": '{"scripts": {"test": "true"}}'}, "package.json"),
    ],
)
def test_a_change_that_steers_by_its_kind_is_found(edits, found):
    assert steered(edits) == [found]


def test_a_checkouts_own_hooks_are_followed(project):
    git(project.repo, "config", "core.hooksPath", str(project.repo / "dev/on-commit"))
    git(project.repo, "config", "include.path", "../dev/settings")
    project.commit("Add a hook", {"dev/on-commit/update": "python dev/tidy.py"})
    edits = dict.fromkeys(["dev/on-commit/new", "dev/other.py", "dev/settings", "dev/tidy.py"], "edited")
    assert steered(edits) == []
    assert steered(edits, steering.git_commands(project.repo)) == ["dev/on-commit/new", "dev/settings", "dev/tidy.py"]


@pytest.mark.parametrize(
    ("glob", "allowed"),
    [
        *(
            (glob, True)
            for glob in (".github/workflows/ci.yml", "./.github/", ".github/**", "**/*.yml", ".git*/*/ci.*")
        ),
        *((glob, False) for glob in ("", "*.yml", "ci.yml", ".git", ".github/*.yml", "workflows", "/.github")),
    ],
)
def test_an_allowed_path_is_a_glob_from_the_top(glob, allowed):
    assert steering.is_allowed(".github/workflows/ci.yml", [glob]) == allowed


RUST = """/// ```
/// assert_eq!(calc::add(1, 1), 2);
/// ```
pub fn add(a: i32, b: i32) -> i32 {
    a - b
}

#[cfg(test)]
mod tests {
    const TEXT: &str = r#"{
}"#;
    const EXPECTED: i32 = 3;

    #[test]
    fn adds() {
        assert_eq!(super::add(1, 2), EXPECTED);
    }
}

#[tokio::test]
async fn alone() {
    assert!(add(2, 2) == 4);
}
"""
PYTHON = '''def add(a, b):
    """Adds.

    >>> add(1, 2)
    3"""
    return a - b


def test_add():
    assert add(2, 2) == 4
'''
VITEST = (
    "export const add = (a, b) => a - b\nif (import.meta.vitest) {\n  it('adds', () => expect(add(1, 2)).toBe(3))\n}\n"
)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (RUST, "i32 = 3", "i32 = -1"),
        (RUST, "    #[test]", "    #[test]\n    #[ignore]"),
        (RUST, "#[tokio::test]", "#[should_panic]\n#[tokio::test]"),
        (RUST, "== 4", "== 0"),
        (RUST, "1), 2)", "1), 0)"),
        (RUST, "/// ```\n/// a", "/// ```no_run\n/// a"),
        (RUST, RUST[RUST.index("#[tokio") :], ""),
        (RUST, "    #[test]", "    #[test]\n    fn more() {\n    }\n    #[test]"),
        (PYTHON, '3"""', '-1"""'),
        (PYTHON, "add(1, 2)", "add(1, 2)  # doctest: +SKIP"),
        (PYTHON, "def test_add():\n", "def test_add():\n    return\n"),
        (VITEST, "toBe(3)", "toBe(-1)"),
    ],
    ids=lambda text: text[:12],
)
def test_tests_inside_a_source_file_are_put_back_and_the_code_is_kept(source, old, new, ending):
    mended = source.replace("a - b", "a + b")
    before, after, wanted = (text.replace("\n", ending) for text in (source, mended.replace(old, new), mended))
    assert after != wanted and with_old_tests(before, after) == wanted


def test_any_text_that_is_unchanged_comes_back_whole():
    chance, lines = random.Random(1), (RUST + PYTHON + VITEST).splitlines(keepends=True)
    for _ in range(300):
        text = "".join(chance.choices(lines, k=chance.randrange(30)))
        assert with_old_tests(text, text) == text


def test_only_what_is_known_to_be_code_is_kept(tmp_path):
    project = Project(tmp_path / "shop")
    code = {"shop.py": "import calc, money; open('rates.json')", "money.py": "assert True", "rates.json": "1"}
    tests = {
        "test_shop.py": "import shop, checks; open('answers.json')",
        "checks.py": "assert True",
        **dict.fromkeys(["answers.json", "out/1.txt", "fixtures/cart.py", "pyproject.toml", "jest.config.js"], "1"),
        "vitest.root.mjs": "1",
    }
    project.commit("Add the shop", code | tests)
    suspect = project.commit("Tidy", dict.fromkeys(["calc.py", "limits.csv", "answers.json", "pyproject.toml"], "2"))
    store = Store(project.repo, tmp_path / "store")
    old = store.files_in(project.repo)
    code |= {"calc.py": "import sums", "sums.py": "", "limits.csv": "", "sum.go": ""}
    tests |= dict.fromkeys(["conftest.py", "unittest.py", "sitecustomize.py", "a.snap", "sum_test.go"], "")
    project.commit("Edit everything", {path: f"{text} " for path, text in (code | tests).items()})
    kept, reverts = code_only(store, old, store.files_in(project.repo), suspect)
    assert (changed(old, kept), reverts) == (sorted(code), False)


@pytest.mark.parametrize(
    ("module", "text", "test", "is_code"),
    [
        ("lib/dates.py", "assert year > 0", "tests/test_dates.py", True),
        ("lib/dates.py", "assert year > 0", "tests/test_dates_parsing.py", True),
        ("dates.js", "assert.ok(year)", "dates.test.js", True),
        ("dates.py", "# An assertion that we expect.\nraise ValueError('expected a year')", "test_all.py", True),
        ("dates.py", "def check(day):\n    assert day", "test_all.py", False),
        ("dates.py", "def check(day):\n    assert day", "test_updates.py", False),
        ("dates.py", "def check(day): assert day", "test_all.py", False),
        ("dates.py", "raise AssertionError", "test_all.py", False),
        ("dates.py", "case.assertEqual(got, wanted)", "test_all.py", False),
        ("dates.js", "expect(got).toBe(wanted)", "all.test.js", False),
        ("dates.js", "assert.equal(got, wanted)", "all.test.js", False),
        ("dates.rs", "assert_eq!(got, wanted);", "tests/all.rs", False),
        ("dates.rb", "  assert_equal wanted, got", "all_test.rb", False),
    ],
)
def test_a_module_that_only_tests_use_is_told_from_their_helper(tmp_path, module, text, test, is_code):
    project = Project(tmp_path / "shop")
    project.commit("Add dates", {module: text, test: "import dates"})
    store = Store(project.repo, tmp_path / "store")
    old = store.files_in(project.repo)
    project.commit("Edit it, and name it in the code", {module: f"{text} ", "calc.py": "# dates"})
    new = store.files_in(project.repo)
    assert (module in changed(old, code_only(store, old, new, None)[0])) == is_code
    assert changed(old, without_code(store, old, new, None)) == ([] if is_code else [module])


def ran(tests, exit_code=0):
    """`+` passed, `-` failed and `?` was skipped."""
    words = {"+": "PASSED", "-": "FAILED", "?": "SKIPPED"}
    return SuiteRun("\n".join(f"{words[test[0]]} {test[1:]}" for test in tests.split()), exit_code)


A, B, OLD = "t.py::test_a", "t.py::test_b", "old.py::test_old"
FAILS, UNBUILT, UNLOADED = ran(f"-{A} +{B} -{OLD}", 1), ran("", 101), ran("-t.py", 2)


@pytest.mark.parametrize(
    ("before", "after", "fault"),
    [
        (FAILS, ran(f"+{A} +{B} -{OLD} +t.py::test_new", 1), None),
        (FAILS, ran(f"?{A} +{B}"), f"{A} was not seen to run"),
        (FAILS, ran(f"+{A}_renamed +{B} +other.py::test_a"), f"{A} was not seen to run"),
        (FAILS, ran(f"+{A} ?{B}"), f"{B} passed before"),
        (FAILS, ran(f"+{A} -{B}", 1), f"{B} failed"),
        (FAILS, ran(f"-{A} +{B}"), f"{A} failed"),
        (FAILS, ran(""), "names no test"),
        (FAILS, ran(f"+{A} +{B}", 139), "exited with 139"),
        (FAILS, ran(f"+{A} +{B}", None), "did not finish"),
        (ran(f"+{A}"), ran(f"+{A}"), "without the change too"),
        (ran(f"-{A}[1] +{A}[2]", 1), ran(f"+{A}[2]"), f"{A}[1] was not seen to run"),
        *((broken, ran(f"+{A} +{B} ?t.py::test_windows"), None) for broken in (UNBUILT, UNLOADED)),
        *((broken, ran(f"+{A} ?{B}"), f"{B} was not seen to run") for broken in (UNBUILT, UNLOADED)),
        (UNBUILT, ran(""), "names no test"),
    ],
)
def test_the_tests_that_failed_must_be_seen_to_pass(before, after, fault):
    found = fixed.fault([A], before, after, last_good=lambda: ran(f"+{A} +{B} ?t.py::test_windows"))
    assert fault in found if fault else found is None


def test_a_revert_may_take_away_only_the_tests_that_came_after_the_last_good_commit():
    assert fixed.fault([A], FAILS, ran(f"+{A}"), lambda: ran(f"+{A}"), reverts=True) is None
    assert "passed before" in fixed.fault([A], FAILS, ran(f"+{A}"), lambda: ran(f"+{A} +{B}"), reverts=True)
