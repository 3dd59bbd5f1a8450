"""Measure the workbook. README.md, beside this file, says how to run it."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import psutil

from bakeoff import Workbook
from bakeoff.cases.choose import golden_case
from bakeoff.core import registry, task
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.core.sdk import Sdk, Task
from bakeoff.isolation.workspace import Workspace, network
from bakeoff.logs.excerpt import log_excerpt
from bakeoff.scripted.server import ScriptedServer
from bakeoff.triage.rehearsal import rehearse
from bakeoff.triage.script.roles import rule_based
from bakeoff.triage.site import Site
from bakeoff.triage.verification import verify

#: The 20 runs are made in rounds that alternate with the baseline, so that a slow spell of the machine hits both.
ROUNDS, RUNS_A_ROUND = 2, 10
BAKEOFF = [sys.executable, "-m", "bakeoff"]


def timed(work: Callable[..., object], *arguments: object, **options: object) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


@contextmanager
def prepared(name: str) -> Iterator[tuple[Sdk, Site, Task]]:
    case = golden_case("regression")
    with Workspace() as space:
        site = Site(case, space, {})
        site.prepare(case.commit, timeout=60)
        job = Task("triage", space.repo, space.inputs, case.test_command, task.schema(), confinement=site.confinement)
        yield registry.get(name), site, job


def bare_loop(name: str) -> float:
    with prepared(name) as (sdk, site, job), ScriptedServer(rule_based) as server:
        case, space = site.case, site.workspace
        log = shutil.copy(case.log, space.inputs)
        prompt = task.prompt("prompt", test_command=case.test_command, log=log, excerpt=log_excerpt(case.log))
        recipe, connection = sdk.triage(job), sdk.offline(server.url, space.home)
        (space.root / "recipe.py").write_text(recipe.code, encoding="utf-8")
        (space.root / "arguments").write_text(json.dumps([prompt, *recipe.more]), encoding="utf-8")
        variables = {**space.environment, **network(server.url), **connection.environment}
        files = [Path(__file__).with_name("bare_loop.py"), space.root / "recipe.py", space.root / "arguments"]
        loop = [sys.executable, *map(str, files), str(RUNS_A_ROUND)]
        return float(subprocess.check_output(loop, env=variables, cwd=space.repo))


def triage(folder: Path) -> None:
    for name in ("claude", "codex"):

        def sweep(jobs: int, repeats: int, name: str = name) -> Record:
            book = Workbook(name, out=tempfile.mkdtemp(dir=folder))
            records = book.sweep("regression", repeats=repeats, jobs=jobs, verify=False).records
            assert all(record.agrees for record in records)
            return records[0]

        report = sweep(1, 1).report
        rounds = [(bare_loop(name), *(timed(sweep, jobs, RUNS_A_ROUND) for jobs in (1, 2))) for _ in range(ROUNDS)]
        bare, serial, parallel = map(sum, zip(*rounds, strict=True))
        print(f"{name}: bare loop {bare:.1f} s; one job {serial / bare:.2f}×; two jobs {parallel / bare:.2f}×")
        with prepared(name) as (sdk, site, job):
            extras = {
                "rehearsal": partial(rehearse, sdk, job, site, {}, strict=True),
                "verification": partial(verify, report, site.case, {}, 600),
            }
            for extra, work in extras.items():
                seconds = statistics.median(timed(work) for _ in range(3))
                print(f"{name}: {extra} adds {seconds:.1f} s a run, {seconds * ROUNDS * RUNS_A_ROUND / bare:.2f}×")


def command(label: str, *arguments: object, python: object = sys.executable) -> float:
    """Times a command, and its first `Report:` line if the notebooks go on after it."""
    variables = {name: value for name, value in os.environ.items() if name != "CI"}
    words = [str(word) for word in (python, "-m", "bakeoff", *arguments)]
    before, started = psutil.cpu_times(), time.perf_counter()
    with subprocess.Popen(
        words, env=variables, cwd=tempfile.gettempdir(), stdout=subprocess.PIPE, text=True
    ) as process:
        lines = [(line, time.perf_counter() - started) for line in process.stdout or ()]
    reports = [at for line, at in lines if line.startswith("Report: ")]
    qualified = "".join(
        f"; {line.split()[0]} qualified after {at:.0f} s" for line, at in lines if "qualifies: its" in line
    )
    assert process.returncode == 0, label
    seconds, after = time.perf_counter() - started, psutil.cpu_times()
    busy = (after.user + after.system - before.user - before.system) / seconds
    early = f"; the decision after {reports[0]:.0f} s" if len(reports) > 1 else ""
    print(f"{label}: {seconds:.0f} s, with {busy:.1f} cores busy{qualified}{early}", flush=True)
    return seconds


def cold(label: str, folder: Path, *arguments: str) -> None:
    """With no saved results, and as a ratio to the other checkout if one was named."""
    seconds = command(label, *arguments, "--out", folder)
    if GIVEN.against:
        python = GIVEN.against.absolute() / ".venv/bin/python"
        with tempfile.TemporaryDirectory() as other:
            print(
                f"ratio: {seconds / command('in the other checkout', *arguments, '--out', other, python=python):.2f}×"
            )


def decision(folder: Path) -> None:
    cold("bakeoff run 00_decision", folder, "run", "00_decision")


def run(folder: Path) -> None:
    cold("bakeoff run", folder, "run")
    command("bakeoff run again, nothing changed", "run", "--out", folder)
    command("bakeoff run again, another must-have", "run", "--out", folder, "--set", "must_haves=sessions.fork")


def probe(folder: Path) -> None:
    cold("bakeoff probe", folder, "probe")
    command("bakeoff probe again", "probe", "--out", folder)


def check(folder: Path) -> None:
    for name in ("claude", "codex"):
        program = [sys.executable, shutil.copy(str(registry.get(name).starter), folder / f"{name}_triage.py")]
        given = ["--repo", "{repo}", "--log", "{log}", "--test-command", "python -m pytest"]
        command(f"bakeoff check of {name}'s starter", "check", "--out", folder, "--", *program, *given)


def help_page(folder: Path) -> None:
    seconds = [timed(subprocess.check_output, [*BAKEOFF, "--help"]) for _ in range(11)]
    print(f"bakeoff --help: median {statistics.median(seconds):.2f} s")


def report(folder: Path) -> None:
    samples = Workbook(out=folder / "samples").sweep("regression,flaky").records
    for count in (1000, 10_000):
        results = ResultsFolder(folder / str(count))
        for number in range(count):
            sample = samples[number % len(samples)]
            copy = sample.model_copy(
                update={"id": str(number), "case": f"c{number // 30}", "case_key": str(number // 30)}
            )
            (results.runs / copy.id).mkdir(parents=True)
            (results.runs / copy.id / "run.json").write_text(copy.model_dump_json())
        started = time.perf_counter()
        process = subprocess.Popen([*BAKEOFF, "report", results.path], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        print(f"report from {count:,} records: {time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (decision, run, probe, check, triage, help_page, report)}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", help=f"from {', '.join(parts)}")
    parser.add_argument("--against", type=Path, help="a checkout of another commit, after `uv sync`")
    GIVEN = parser.parse_args()
    print(f"{os.cpu_count()} cores")
    for part in GIVEN.parts or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))
