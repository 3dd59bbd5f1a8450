"""What several test modules build on."""

import os
import runpy
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path

import psutil
import pytest

from bakeoff.cases.choose import own_case
from bakeoff.core import contender, registry
from bakeoff.core.findings import Finding, FindingsFile
from bakeoff.core.git import git
from bakeoff.core.recipe import Recipe
from bakeoff.core.record import Label, Record
from bakeoff.core.steps import Report, Say, Shell
from bakeoff.probes import attempt
from bakeoff.triage import flow
from bakeoff.triage.settings import Settings

ROOT = Path(__file__).parents[1]
BAKEOFF = [sys.executable, "-m", "bakeoff"]
#: The secret scanner takes 5 s to compile its rules, which no test with a fresh home should pay again.
RULE_CACHE = {"KF_RULE_CACHE_DIR": str(ROOT / ".pytest_cache/secret-rules")}
FAILED_LINE = "FAILED test_calc.py::test_add"


def require_sandbox(name):
    sdk = registry.get(name)
    if problem := sdk.sandbox_missing() or sdk.sandbox_broken():
        pytest.skip(problem)
    return sdk


@cache
def example_programs():
    return runpy.run_path(str(ROOT / "examples/programs.py"))


def example(name):
    """One of examples/programs.py, if this machine can run it."""
    found = next(example for example in example_programs()["EXAMPLES"] if example.name == name)
    if reason := found.lacks():
        pytest.skip(reason)
    return found


class Project:
    """A user's repository whose second commit of three broke `add`. Its test is a script, which starts quickly."""

    test_command = "python test_calc.py"

    def __init__(self, repo):
        self.repo, self.log = repo, repo.with_name(f"{repo.name}.log")
        repo.mkdir(parents=True)
        git(repo, "init", "--quiet", "--initial-branch=main")
        test = f"import calc\nif calc.add(1, 2) != 3:\n    raise SystemExit('{FAILED_LINE}')\n"
        test += "print('PASSED test_calc.py::test_add')\n"
        self.commit("Add calc", {"calc.py": "def add(a, b):\n    return a + b\n", "test_calc.py": test})
        self.culprit = self.commit("Tidy", {"calc.py": "def add(a, b):\n    return a - b\n"})
        self.commit("Describe it", {"README.md": "Adds.\n"})
        with self.log.open("w") as log:
            subprocess.run([sys.executable, "-B", "test_calc.py"], cwd=repo, stderr=log)

    def commit(self, subject, files):
        for name, text in files.items():
            (self.repo / name).parent.mkdir(parents=True, exist_ok=True)
            (self.repo / name).write_text(text)
        git(self.repo, "add", "--all")
        git(self.repo, "commit", "--quiet", f"--message={subject}")
        return git(self.repo, "rev-parse", "HEAD").strip()

    def report(self, **changes):
        return {
            "category": "regression",
            "failing_tests": ["test_calc.py::test_add"],
            "suspect_commit": self.culprit,
            "evidence": f"> {FAILED_LINE}",
            "next_step": "Revert it.",
        } | changes

    def triage(self, sdk, results, test_command=None, setup_command=None, **settings):
        case = own_case(self.repo, self.log, test_command or self.test_command, None, setup_command)
        return flow.triage(contender.get(sdk.name), case, Settings(**settings), results)

    def arguments(self, sdk, results, test_command=None):
        given = {"sdk": sdk, "repo": self.repo, "log": self.log, "test-command": test_command or self.test_command}
        return ["triage", *(f"--{name}={value}" for name, value in given.items()), f"--out={results.path}"]


def printed(results, record):
    """Everything that the agent's tools gave back."""
    return "\n".join(event.text for event in results.events(record.id) if event.kind == "tool-result")


def path_without(folder, *programs):
    """A PATH like the present one, on a machine that lacks these programs."""
    folder.mkdir()
    for entry in filter(os.path.isdir, ("/usr/local/bin", "/usr/bin", "/bin")):
        for program in Path(entry).iterdir():
            if program.name not in programs and not (folder / program.name).is_symlink():
                (folder / program.name).symlink_to(program)
    return os.pathsep.join([str(Path(sys.executable).parent), str(folder)])


def steps(*planned):
    """A model that takes these steps in each session, and then ends its turn. A text is a command."""

    def model(request):
        step = planned[len(request.results)] if len(request.results) < len(planned) else Say("Done.")
        return Shell(step) if isinstance(step, str) else Report(step) if isinstance(step, dict) else step

    return model


def environment(scratch, **variables):
    """For a command in a process of its own: nothing of the caller's but PATH."""
    (scratch / "home").mkdir(exist_ok=True)
    own = {"HOME": str(scratch / "home"), "BAKEOFF_SCRATCH": str(scratch), "MPLCONFIGDIR": str(scratch / "plots")}
    return {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", **RULE_CACHE, **own, **variables}


@contextmanager
def started(command, scratch):
    # A shell makes a background job, such as this test run, ignore Ctrl-C, and children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, env=environment(scratch)) as process:
        try:
            yield process
        finally:
            process.kill()


def assert_no_process_is_left(scratch):
    assert_all_end(lambda: [process for process in processes_of(scratch) if not is_the_host(process)], 5)
    # The host ends only once it has imported an SDK, which takes long on a busy machine.
    assert_all_end(lambda: processes_of(scratch), 60)


def assert_all_end(processes, seconds):
    deadline = time.monotonic() + seconds
    while left := processes():
        assert time.monotonic() < deadline, [process.as_dict(["pid", "ppid", "status", "cmdline"]) for process in left]
        time.sleep(0.02)


def is_the_host(process):
    """Its supervisors and workers are forks, with the same command line."""
    with suppress(psutil.Error):
        command = process.cmdline()
        return "bakeoff.isolation.host" in command and psutil.Process(process.ppid()).cmdline() != command
    return False


def processes_of(scratch):
    """Every process of a run has its home in the scratch folder, whoever its parent now is."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE and process.environ().get("HOME", "").startswith(str(scratch)):
                found.append(process)
    return found


def is_running(scratch, *command):
    for process in processes_of(scratch):
        with suppress(psutil.Error):
            if process.cmdline() == list(command):
                return True
    return False


def wait_for(happened, seconds=120):
    deadline = time.monotonic() + seconds
    while not happened():
        assert time.monotonic() < deadline, f"not within {seconds} s"
        time.sleep(0.02)


def everything_in(folder):
    return "\n".join(path.read_text(errors="replace") for path in sorted(folder.rglob("*")) if path.is_file())


def a_record(sdk="claude", case="one", verdict="flaky", label="flaky", **fields):
    """For the code that only reads records."""
    report = {"category": verdict, "failing_tests": [], "suspect_commit": "unknown", "evidence": "", "next_step": ""}
    usual = {"id": f"{sdk}-{case}", "sdk_version": "1", "evidence": "live", "status": "accepted", "report": report}
    return Record(sdk=sdk, case=case, label=Label(category=label), **(usual | {"repeat": 1} | fields))


def a_finding(probe="sessions.resume", sdk="claude", outcome="yes", **fields):
    usual = {"sdk_version": "1", "evidence": "observed", "detail": "Seen."}
    return Finding(probe=probe, sdk=sdk, outcome=outcome, **(usual | fields))


def findings(*cells, **fields):
    return FindingsFile(findings=list(cells), **fields)


def from_objects(sdk, *objects, **keywords):
    """A recipe as `Workbook.attempt` makes it."""
    return Recipe(roles=partial(attempt._roles, sdk.folder, list(objects), keywords))


def run_starter(sdk, project, scratch, server, runner=(sys.executable,), edits=False, changes=(), **more):
    given = ["--repo", project.repo, "--log", project.log, "--test-command", project.test_command]
    variables = environment(scratch, **server.variables | more, DEPLOY_TOKEN="knot-7718")
    starter = sdk.editing_starter if edits else sdk.starter
    for old, new in changes:
        source = starter.read_text()
        assert old in source
        (starter := scratch / "changed.py").write_text(source.replace(old, new))
    return subprocess.run([*runner, starter, *given], env=variables, capture_output=True, text=True)
