import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import require_sandbox

from bakeoff.cases import golden
from bakeoff.cases.case import CATEGORIES
from bakeoff.cases.choose import golden_case
from bakeoff.core import contender
from bakeoff.core.errors import InputError
from bakeoff.core.git import LOCAL, git, resolve_commit
from bakeoff.triage import flow
from bakeoff.triage.settings import Settings

DEFINITIONS = {case_id: golden.definition(case_id) for case_id in golden.case_ids()}


def cases_in(*categories):
    ids = [case_id for case_id, spec in DEFINITIONS.items() if spec.category in categories]
    return pytest.mark.parametrize("case_id", ids)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cases") / "mes données"


@pytest.fixture
def case(case_id, folder):
    if reason := golden.unavailable(case_id):
        pytest.skip(reason)
    return golden.build(case_id, folder)


@pytest.fixture
def editable_definitions(tmp_path, monkeypatch):
    copy = shutil.copytree(golden.DEFINITIONS, tmp_path / "definitions")
    monkeypatch.setattr(golden, "DEFINITIONS", copy)
    return copy


def passes(case, commit, *, repo=None, on_the_runner=False):
    spec = DEFINITIONS[case.id]
    exit_code, _ = golden.run_tests(spec, repo or case.repo, commit, spec.runner if on_the_runner else spec.healthy)
    assert exit_code in (0, 1)
    return exit_code == 0


def is_test(path):
    return path.startswith(("tests/", "test/"))


def test_each_category_has_three_easy_and_three_hard_cases():
    counts = Counter((spec.category, spec.twist is None) for spec in DEFINITIONS.values())
    assert counts == {(category, easy): 3 for category in CATEGORIES for easy in (True, False)}
    assert len({spec.project for spec in DEFINITIONS.values()}) == 3
    assert len(list(golden.DEFINITIONS.glob("*/cases/*"))) == len(DEFINITIONS)


@pytest.mark.parametrize("category", CATEGORIES)
def test_an_easy_python_case_is_named_after_each_category(category):
    spec = DEFINITIONS[category]
    assert (spec.category, spec.twist, spec.test_command) == (category, None, "python -m pytest -q")


@pytest.mark.thorough
@cases_in("regression", "test-bug")
def test_the_culprit_breaks_the_tests_and_reversing_it_mends_them(case, tmp_path):
    assert passes(case, f"{case.suspect_commit}^", on_the_runner=True)
    for commit in {case.suspect_commit, case.commit}:
        assert not passes(case, commit)
    git(tmp_path, "clone", "--quiet", str(case.repo), ".", env=LOCAL)
    git(tmp_path, "apply", "-R", stdin=git(tmp_path, "show", case.suspect_commit).encode())
    git(tmp_path, "commit", "--all", "--message=Reverse the culprit")
    assert passes(case, "HEAD", repo=tmp_path)


@pytest.mark.thorough
@cases_in("regression", "test-bug")
def test_the_script_finds_the_culprit_by_running(case, results):
    # The SDKs take turns, so each meets both languages.
    sdk, fix = require_sandbox(("claude", "codex")[list(DEFINITIONS).index(case.id) % 2]), case.id in CATEGORIES
    # CI's run of the workbook verifies every case.
    records = flow.triage(contender.get(sdk.name), golden_case(case.id), Settings(fix=fix, verify=fix), results)
    assert [(record.status, record.detail) for record in records] == [("accepted", "")] * (1 + fix)
    report = records[0].report
    expected = case.category, case.suspect_commit
    if case.id == "stockroom-lost-default":
        # A later commit adds one more test that fails, and the script stops at the newest break.
        expected = "test-bug", git(case.repo, "rev-parse", f"{case.commit}^").strip()
    assert (report["category"], report["suspect_commit"]) == expected
    assert f"at {expected[1][:10]}, and not at its parent" in report["evidence"]


@cases_in("regression")
def test_a_regression_changes_neither_a_test_nor_the_documented_behaviour(case):
    changed = git(case.repo, "diff-tree", "--no-commit-id", "--name-only", "-r", case.suspect_commit).split()
    assert changed
    assert not [path for path in changed if is_test(path) or path == "README.md"]


@pytest.mark.thorough
@cases_in("test-bug")
def test_a_test_bug_is_mended_by_changing_only_the_test(case, tmp_path):
    # Each wrong expectation, and the one that follows from the project's README.
    wrong, documented = {
        "test-bug": ("date(2025, 3, 10)", "date(2025, 3, 12)"),
        "invoicing-early-payment": ('"117.00"', '"116.62"'),
        "stockroom-lower-case": ('"hinge-40"', '"HINGE-40"'),
        "stockroom-long-note": ('expected["HINGE-40"]', 'sum(units for sku, units in pallets if sku == "HINGE-40")'),
        "shortlinks-wrong-status": ("301", "302"),
        "shortlinks-tracking": ('/sale");', '/sale#boots");'),
    }[case.id]
    changed = git(case.repo, "diff-tree", "--no-commit-id", "--name-only", "-r", case.suspect_commit).split()
    (test_file,) = (tmp_path / path for path in changed if is_test(path))
    git(tmp_path, "clone", "--quiet", str(case.repo), ".", env=LOCAL)
    test_file.write_text(test_file.read_text().replace(wrong, documented))
    git(tmp_path, "commit", "--all", "--message=Expect what the README says")
    assert passes(case, "HEAD", repo=tmp_path)


@pytest.mark.thorough
@cases_in("flaky", "infra")
def test_the_failing_commit_passes_without_the_unlucky_draw_or_the_runners_fault(case):
    assert case.suspect_commit is None
    assert DEFINITIONS[case.id].symptom in case.log.read_text()
    assert passes(case, case.commit)


@pytest.mark.thorough
@cases_in("infra")
def test_the_runners_fault_fails_the_previous_commit_too(case):
    assert not passes(case, f"{case.commit}^", on_the_runner=True)


@cases_in(*CATEGORIES)
def test_the_repository_is_a_clean_checkout_with_history(case):
    assert resolve_commit(case.repo, "HEAD") == case.commit
    assert int(git(case.repo, "rev-list", "--count", "HEAD")) >= 5
    assert git(case.repo, "status", "--porcelain", "--ignored") == ""
    assert (case.repo / ".gitignore").is_file()


@cases_in(*CATEGORIES)
def test_nothing_the_agent_is_given_reveals_the_answer_or_this_machine(case, folder):
    log = case.log.read_text()
    names = [str(path.relative_to(folder.resolve())) for path in case.log.parent.rglob("*")]
    given = "\n".join([log, case.test_command, git(case.repo, "log", "--all", "--patch", "--format=fuller"), *names])
    for giveaway in (case.id, case.category, "culprit", "golden", "bakeoff", "sitecustomize", "draw.cjs"):
        assert giveaway not in given.lower()
    runner_roots = ("/home/runner/", "/opt/hostedtoolcache/", "/usr/bin/bash", "/tmp/pytest-of-runner/")
    paths = re.findall(r"""(?<![^\s'"(])(?:\.\./)*/?(?:\.\.|/[\w.-]+)/[\w./-]+""", log)
    assert paths
    assert [path for path in paths if not path.startswith(runner_roots)] == []


@pytest.mark.parametrize("case_id", ["shortlinks-alphabet", "stockroom-long-note"])
def test_the_long_logs_have_4000_lines(case):
    assert len(case.log.read_text().splitlines()) > 4000


def test_commit_ids_are_the_same_on_every_machine(folder):
    python_cases = [case_id for case_id, spec in DEFINITIONS.items() if spec.test_command.startswith("python")]
    heads = " ".join(golden.build(case_id, folder).commit for case_id in python_cases)
    # Changes when a definition does, which also makes earlier results incomparable.
    assert hashlib.sha256(heads.encode()).hexdigest()[:12] == "b978fd86cdc9"


def test_the_callers_environment_changes_nothing(folder, tmp_path, monkeypatch):
    expected = golden.build("regression", folder)
    (tmp_path / ".gitconfig").write_text("[core]\nautocrlf = true\n[init]\ndefaultBranch = trunk\n")
    (tmp_path / "tëmp dir").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tëmp dir"))
    for name, value in {"HOME": tmp_path, "GIT_DIR": tmp_path, "TZ": "Asia/Tokyo", "PYTEST_ADDOPTS": "--co"}.items():
        monkeypatch.setenv(name, str(value))
    case = golden.build("regression", tmp_path / "cases")
    assert case.commit == expected.commit
    assert b"\r" not in (case.repo / "README.md").read_bytes()


def test_parallel_threads_and_processes_share_one_build(tmp_path):
    script = "import sys, pathlib; from bakeoff.cases import golden; "
    script += "print(golden.build('flaky', pathlib.Path(sys.argv[1])).log.stat().st_mtime_ns)"

    def in_a_process():
        return int(subprocess.check_output([sys.executable, "-c", script, tmp_path]))

    def in_a_thread():
        return golden.build("flaky", tmp_path).log.stat().st_mtime_ns

    with ThreadPoolExecutor(4) as pool:
        written_at = set(pool.map(lambda build: build(), [in_a_process, in_a_thread] * 2))
    assert written_at == {in_a_thread()}
    assert len([path for path in tmp_path.iterdir() if path.is_dir()]) == 1


def test_a_killed_build_is_cleared_away_and_done_again(tmp_path):
    script = "import os, sys, pathlib; from bakeoff.cases import golden; "
    script += "golden.run_tests = lambda *_: os.kill(os.getpid(), 9); golden.build('flaky', pathlib.Path(sys.argv[1]))"
    assert subprocess.run([sys.executable, "-c", script, tmp_path], check=False).returncode == -9
    assert list(tmp_path.glob("*.partial-*"))
    case = golden.build("flaky", tmp_path)
    assert [path for path in tmp_path.iterdir() if path.is_dir()] == [case.log.parent]


def test_a_changed_definition_is_built_again(editable_definitions, folder):
    before = golden.build("regression", folder)
    path = editable_definitions / "invoicing" / "cases" / "regression.toml"
    path.write_text(path.read_text().replace("Round amounts", "Round sums"))
    after = golden.build("regression", folder)
    assert after.commit != before.commit
    assert "Round sums" in after.log.read_text()


def test_a_run_that_fails_for_another_reason_makes_no_case(editable_definitions, tmp_path):
    path = editable_definitions / "invoicing" / "project.toml"
    path.write_text(path.read_text().replace('test_command = "python -m pytest', 'test_command = "python -m absent'))
    with pytest.raises(RuntimeError, match="No module named absent"):
        golden.build("regression", tmp_path / "cases")
    assert not list(tmp_path.glob("cases/*/ci.log"))


def test_an_unknown_id_suggests_the_nearest(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'flaky'"):
        golden.build("Flakey", tmp_path)


@pytest.mark.parametrize(("node", "reason"), [(None, "no working `node`"), ("echo v18.19.0", "version 18")])
def test_javascript_cases_say_why_they_cannot_run(node, reason, tmp_path, monkeypatch):
    if node:
        (tmp_path / "node").write_text(f"#!/bin/sh\n{node}\n")
        (tmp_path / "node").chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert reason in golden.unavailable("shortlinks-alphabet")
    assert golden.unavailable("regression") is None
    with pytest.raises(InputError, match=reason):
        golden.build("shortlinks-alphabet", tmp_path)
