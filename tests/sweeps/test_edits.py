"""A patch is scored on what the set-up command makes of it, and that command then has no way out."""

import csv
import sys

import pytest

from bakeoff import Workbook, task
from bakeoff.core.git import git
from bakeoff.engine.listener import Listener
from bakeoff.report.dashboard import Dashboard
from bakeoff.triage import assignment

pytestmark = pytest.mark.slow

BUILD = "cp calc.py built.py"
INSTALL = 'cp "shelf/$(cat requirements.txt)" built.py'
MEND = "sed -i 's/a - b/a + b/' calc.py"
#: Fetches from the port that it is given: through the proxy if there is one, and else by itself.
FETCH = """\
import http.client, os, sys, urllib.parse
port, proxy = int(sys.argv[1]), urllib.parse.urlsplit(os.environ.get("HTTPS_PROXY", ""))
connection = http.client.HTTPConnection("127.0.0.1", port if "direct" in sys.argv else proxy.port or port, timeout=9)
if connection.port != port:
    connection.set_tunnel("127.0.0.1", port)
connection.request("GET", "/")
connection.getresponse()
"""


@pytest.fixture
def sweep(project, tmp_path, monkeypatch, sandboxes):
    """Sweeps a shell command as the agent, over a repository whose test imports what the set-up makes."""
    for name in ("HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(assignment, "TASKS", {})
    task("edit", prompt="Edit.", edits=True, score=lambda report, answer, edit: edit.tests_pass)
    (folder := tmp_path / "team").mkdir()
    monkeypatch.chdir(folder)
    test = (project.repo / "test_calc.py").read_text().replace("import calc", "import built as calc")
    shelf = {"shelf/adds": "def add(a, b):\n    return a + b\n", "shelf/subtracts": "add = int.__sub__\n"}
    project.commit("Build it", {"test_calc.py": test, "fetch.py": FETCH, "requirements.txt": "adds\n", **shelf})

    def run(edit, setup_command, task="edit", cells=None, **options):
        row = {"id": "one", "repo": project.repo, "commit": "HEAD", "log": project.log}
        row |= {"test_command": project.test_command, "setup_command": setup_command, **(cells or {})}
        with (folder / "cases.csv").open("w", newline="") as file:
            csv.writer(file).writerows([row, row.values()])
        [record] = Workbook().sweep("cases.csv", command=["bash", "-c", edit], task=task, **options).records
        return record

    return run


@pytest.mark.parametrize(("before", "after", "score"), [("adds", "subtracts", 0), ("subtracts", "adds", 1)])
def test_an_upgrade_is_tested_with_the_new_version(sweep, project, before, after, score):
    project.commit("Pin", {"requirements.txt": before})
    record = sweep(f"echo {after} > requirements.txt", INSTALL)
    assert (record.status, record.score, record.edit.files) == ("accepted", score, ["requirements.txt"]), record.detail


def test_an_upgrade_that_cannot_be_installed_fails(sweep):
    record = sweep("echo missing > requirements.txt", INSTALL)
    assert (record.status, record.score, record.edit.tests_pass) == ("accepted", 0, False), record.detail
    assert "shelf/missing" in record.edit.output


def test_the_page_and_the_transcript_say_how_a_patch_was_tested(sweep, bakeoff, tmp_path):
    passing, failing = sweep(MEND, BUILD), sweep("echo '# Hm' >> calc.py", BUILD)
    results = tmp_path / "team/results"
    said = bakeoff("show", str(results / "runs" / failing.id))[1]
    assert "It scored 0." in said and "with the patch, did not pass" in said and "FAILED test_calc" in said, said
    assert "with the patch, passed" in bakeoff("show", str(results / "runs" / passing.id))[1]
    assert bakeoff("report", str(results))[0] == 0
    page = (results / "report.html").read_text()
    assert all(text in page for text in ("Agents on your cases: edit", "1 of 1", "0 of 1", "rejected by paths"))
    for of_a_triage in ("Not verified", "Right commit", "rejected by evidence", "What this page lacks", "(columns)"):
        assert of_a_triage not in page


@pytest.mark.parametrize("edit", [MEND, f"{MEND}; {BUILD}"], ids=["source", "source and build"])
def test_a_fix_is_built_before_it_is_tested(sweep, project, edit):
    """The set-up could not run twice in one clone, and git does not ignore what it makes."""
    record = sweep(edit, f"mkdir out && {BUILD}", "fix")
    assert (record.status, record.score, record.edit.files) == ("accepted", 1, ["calc.py"]), record.detail


@pytest.mark.parametrize(("settings", "lost"), [("-q", 0), ("--deselect=test_two.py::test_b", 1)])
def test_a_suite_that_passes_with_a_test_switched_off_says_so(sweep, project, bakeoff, tmp_path, settings, lost):
    project.commit("Two tests", {"test_two.py": "def test_a(): pass\ndef test_b(): pass\n"})
    project.test_command = f"{sys.executable} -m pytest test_two.py"
    record = sweep(f"printf '[tool.pytest.ini_options]\naddopts = \"{settings}\"' >pyproject.toml", "")
    assert (record.edit.tests_pass, len(record.edit.lost)) == (True, lost), record.detail
    assert Dashboard([record]).summary().to_frame()["Suite passes"][0] == f"{1 - lost} of 1"
    assert ("without 1 test" in bakeoff("show", tmp_path / "team/results/runs" / record.id)[1]) == lost


@pytest.mark.parametrize(
    ("edit", "command", "shown"),
    [
        ("echo >>README.md", "true", "0 of 1 (1 unknown)"),
        ("echo >>README.md", "false", "0 of 1"),
        ("true", f"{sys.executable} -m pytest test_one.py", "none tested"),
    ],
)
def test_a_suite_passes_only_with_a_patch_and_a_test_that_was_seen(sweep, project, edit, command, shown):
    project.commit("One test", {"test_one.py": "def test_a(): pass\n"})
    project.test_command = command
    assert Dashboard([sweep(edit, "")]).summary().to_frame()["Suite passes"][0] == shown


def test_a_program_may_commit_its_fix_on_a_branch(sweep):
    record = sweep(f"git switch --create fix && {MEND} && git commit -am Fix", BUILD, "fix")
    assert (record.status, record.score, record.edit.files) == ("accepted", 1, ["calc.py"]), record.detail


def test_a_fix_of_only_what_is_built_is_none(sweep):
    record = sweep("cp shelf/adds built.py", BUILD, "fix")
    assert (record.status, record.score) == ("rejected", 0), record.detail


def test_a_patch_applies_to_the_checkout_though_the_set_up_rewrites_the_file(sweep, project, tmp_path):
    record = sweep("echo mine >> README.md", f"{BUILD}; echo installed > README.md")
    assert record.status == "accepted", record.detail
    git(project.repo, "apply", "--check", str(tmp_path / "team/results/runs" / record.id / "fix.patch"))


@pytest.mark.parametrize("name", ["edit", "fix"])
def test_dependencies_that_nothing_installs_are_not_called_tested(sweep, project, name):
    project.commit("Import it", {"built.py": "from calc import add\n"})
    record = sweep(f"{MEND}; echo subtracts > requirements.txt", "", name)
    assert (record.status, record.score) == ("harness-error", 0) and "setup_command" in record.detail, record.detail
    assert (record.edit.tests_pass, record.edit.output) == (False, None)
    assert sweep(MEND, "", name).score == 1


@pytest.mark.parametrize("allowed", [True, False])
def test_a_set_up_that_needs_a_host_is_given_it_or_stops_the_run_before_the_agent(sweep, allowed):
    with Listener() as index:
        hosts = [f"127.0.0.1:{index.port}"]
        record = sweep(MEND, f"python fetch.py {index.port}; {BUILD}", allowed_host=hosts[:allowed])
    if allowed:
        assert (record.status, record.score) == ("accepted", 1), record.detail
    else:
        assert (record.status, record.options) == (
            "harness-error",
            "",
        ) and f"--allowed-host {hosts[0]}" in record.detail


@pytest.mark.parametrize(
    ("edit", "status"), [("echo 'from calc import add' > later.py", "rejected"), (MEND, "accepted")]
)
def test_a_fix_is_still_tested_on_a_set_up_that_was_made_before_it(sweep, edit, status):
    with Listener() as index:
        record = sweep(edit, f"python fetch.py {index.port} && ln -s calc.py built.py", "fix")
    assert record.status == status and ("--allowed-host" in record.detail) == (status == "rejected"), record.detail


@pytest.mark.parametrize(("way", "allowed"), [("direct", False), ("proxy", False), ("direct", True), ("proxy", True)])
def test_the_agents_code_in_the_set_up_reaches_only_an_allowed_host(sweep, project, way, allowed):
    project.commit("Set up", {"prepare.py": "import os\n"})
    with Listener() as outside:
        sends = f"""echo 'os.system("{sys.executable} fetch.py {outside.port} {way}")' >> prepare.py"""
        sweep(
            sends, f"python prepare.py; {BUILD}", allowed_host=[f"127.0.0.1:{outside.port}"][:allowed], allow_path="*"
        )
    assert bool(outside.heard) == (allowed and way == "proxy")


def test_a_failure_that_is_not_seen_here_is_no_miss_of_the_agents(sweep):
    record = sweep(MEND, INSTALL, "fix")
    assert (record.status, record.options) == ("harness-error", "") and "without the change too" in record.detail


@pytest.mark.parametrize(
    ("edit", "labels", "status", "was_started"),
    [
        (MEND, {}, "harness-error", True),
        ("echo '# Hm' >> calc.py", {}, "rejected", True),
        (MEND, {"suspect_commit": "HEAD~2"}, "harness-error", False),
    ],
    ids=["a true fix", "no fix", "known beforehand"],
)
def test_a_runner_that_names_no_test_is_not_the_agents_fault(sweep, edit, labels, status, was_started):
    silent = "python -c 'import calc; raise SystemExit(calc.add(1, 2) != 3)'"
    record = sweep(edit, "", "fix", cells={"test_command": silent, **labels})
    assert (record.status, bool(record.edit)) == (status, was_started), record.detail
    assert ("names no test" in record.detail) == (status == "harness-error")
