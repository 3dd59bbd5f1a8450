"""Measure the workbook: `uv run python benchmarks/speed.py [triage] [run] [probe] [help] [report]`."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from bakeoff import Workbook
from bakeoff.cases.choose import golden_case
from bakeoff.core import registry
from bakeoff.core.results import ResultsFolder
from bakeoff.core.sdk import Task
from bakeoff.isolation.workspace import Workspace, network
from bakeoff.probes.catalogue import catalogue
from bakeoff.scripted.server import ScriptedServer
from bakeoff.triage import task
from bakeoff.triage.script.roles import rule_based
from bakeoff.triage.site import Site

#: The 20 runs are made in rounds that alternate with the baseline, so that a slow spell of the machine hits both.
ROUNDS, RUNS_A_ROUND = 2, 10
BAKEOFF = [sys.executable, "-m", "bakeoff"]


def timed(work: Callable[..., object], *arguments: object, **options: object) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def bare_loop(name: str) -> float:
    sdk, case = registry.get(name), golden_case("regression")
    with Workspace() as space, ScriptedServer(rule_based) as server:
        site = Site(case, space, {})
        site.prepare(case.commit, timeout=60)
        log = shutil.copy(case.log, space.inputs)
        prompt = task.prompt("prompt", test_command=case.test_command, log=log, excerpt=task.log_excerpt(case.log))
        job = Task("triage", space.repo, space.inputs, case.test_command, task.schema(), confinement=site.confinement)
        recipe, connection = sdk.triage(job), sdk.offline(server.url, space.home)
        (space.root / "recipe.py").write_text(recipe.code, encoding="utf-8")
        (space.root / "prompt").write_text(prompt, encoding="utf-8")
        variables = {**space.environment, **recipe.environment, **network(server.url), **connection.environment}
        files = [Path(__file__).with_name("bare_loop.py"), space.root / "recipe.py", space.root / "prompt"]
        loop = [sys.executable, *map(str, files), str(RUNS_A_ROUND)]
        return float(subprocess.check_output(loop, env=variables, cwd=space.repo))


def triage(folder: Path) -> None:
    for name in ("claude", "codex"):

        def sweep(jobs: int, repeats: int, verify: bool = False, name: str = name) -> None:
            dashboard = Workbook(name, out=tempfile.mkdtemp(dir=folder)).sweep(
                "regression", repeats=repeats, jobs=jobs, verify=verify
            )
            assert all(record.agrees for record in dashboard.records)

        sweep(1, 1)
        rounds = [
            (
                bare_loop(name),
                *(timed(sweep, jobs, RUNS_A_ROUND, verify) for jobs, verify in ((1, False), (2, False), (1, True))),
            )
            for _ in range(ROUNDS)
        ]
        bare, serial, parallel, verified = map(sum, zip(*rounds, strict=True))
        print(f"{name}: bare loop {bare:.1f} s; one job {serial / bare:.2f}×; two jobs {parallel / bare:.2f}×")
        print(f"{name}: one job with verification {verified / bare:.2f}×")


def run(folder: Path) -> None:
    for notebooks in (["01_triage"], []):
        before, command = psutil.cpu_times(), [*BAKEOFF, "run", *notebooks, "--out", tempfile.mkdtemp(dir=folder)]
        seconds = timed(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
        after = psutil.cpu_times()
        busy = (after.user + after.system - before.user - before.system) / seconds
        print(f"bakeoff run {' '.join(notebooks) or '(all)'}: {seconds:.0f} s, with {busy:.1f} cores busy")


def probe(folder: Path) -> None:
    Workbook(out=folder).probe("tools.typo-refused")
    for names in ("claude", "codex", "claude,codex,cursor"):
        seconds = [timed(Workbook(names, out=folder).probe, id) for id in catalogue()]
        print(f"one probe, warm, for {names}: median {statistics.median(seconds):.2f} s")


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
    parts = {"triage": triage, "run": run, "probe": probe, "help": help_page, "report": report}
    print(f"{os.cpu_count()} cores")
    for part in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[part](Path(scratch))
