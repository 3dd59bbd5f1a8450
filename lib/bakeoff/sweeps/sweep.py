"""Cases × contenders × repeats. The results folder is the only state, so a sweep can be killed and run again."""

import hashlib
import json
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

from tqdm.auto import tqdm

from bakeoff.cases import golden
from bakeoff.cases.case import Case
from bakeoff.cases.choose import golden_case
from bakeoff.core import registry
from bakeoff.core.contender import Contender
from bakeoff.core.errors import InputError
from bakeoff.core.parallel import threads
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.triage import flow, task
from bakeoff.triage.agent import Settings

MOST_RUNS, MOST_REPEATS = 100_000, 1000
_RETRIED = ("limit", "provider-error", "harness-error")


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Planned:
    """One run. A golden case travels as its id, and is built only where and when it is needed."""

    contender: Contender
    case: Case | str
    repeat: int
    case_key: str
    task_key: str

    @cached_property
    def id(self) -> str:
        # The task's key tells two contenders of one SDK apart.
        return f"{self.contender.sdk.name}-{self.case_key}-{self.task_key}-{self.repeat}"

    def run(self, settings: Settings, results: ResultsFolder) -> Record:
        case = golden_case(self.case) if isinstance(self.case, str) else self.case
        keys = {"repeat": self.repeat, "case_key": self.case_key, "task_key": self.task_key}
        return flow.triage(self.contender, case, settings, results, self.id, **keys)[0]  # type: ignore[arg-type]


@dataclass
class Swept:
    records: list[Record] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: Runs that the budget did not allow.
    left: int = 0


def plan(cases: Sequence[Case | str], chosen: Sequence[Contender], repeats: int, settings: Settings) -> list[Planned]:
    """Repeat by repeat and case by case, so that a sweep that is cut short has treated the contenders alike."""
    if len(cases) * len(chosen) * repeats > MOST_RUNS:
        raise InputError(f"A sweep has at most {MOST_RUNS:,} runs: use fewer cases or repeats.")
    for case in cases:
        settings.assignment.check(case)
    case_keys = [_case_key(case) for case in cases]
    task_keys = {one: _task_key(one, settings) for one in chosen}
    return [
        Planned(one, case, repeat, key, task_keys[one])
        for repeat in range(1, repeats + 1)
        for case, key in zip(cases, case_keys, strict=True)
        for one in chosen
    ]


def _case_key(case: Case | str) -> str:
    if isinstance(case, str):
        # Not the log, whose timings differ from one build to the next.
        return _digest(case, golden.definition(case))
    with case.log.open("rb") as log:
        content = hashlib.file_digest(log, "sha256").hexdigest()
    return _digest(
        case.id, case.commit, content, case.test_command, case.setup_command, case.category, case.suspect_commit
    )


def _task_key(contender: Contender, settings: Settings) -> str:
    sdk = contender.sdk
    auditor = registry.get(flow.auditor_for(sdk, settings.audit)) if settings.audit else None
    texts = [*settings.assignment.texts(settings.live), *([(task.FOLDER / "audit.md").read_bytes()] if auditor else [])]
    endpoint = [os.environ.get(name) for name in sdk.endpoint_variables] if settings.live else None
    audit = auditor and (auditor.name, auditor.version)
    named = contender.name.partition(":")[0] != sdk.name
    own = [contender.name, contender.source] if named else []
    return _digest(texts, sdk.version, contender.model, endpoint, audit, settings.verify, *own)


def overshoot_notice(budget: float, settings: Settings) -> str:
    return (
        f"No run starts once ${budget:g} is spent or set aside for runs under way. The most that the sweep can "
        f"overshoot is one run's cap (${_cap(capped(settings, budget)):g}), plus one model response for each run that "
        "hits its cap. A run of unknown cost counts at its cap, and is stopped only by its turn and time limits."
    )


def capped(settings: Settings, budget: float | None) -> Settings:
    return replace(
        settings, limits=replace(settings.limits, usd=min(settings.limits.usd, budget or settings.limits.usd))
    )


def _cap(settings: Settings) -> float:
    return settings.limits.usd * (2 if settings.audit else 1)


Submit = Callable[[Planned], "Future[Record]"]


@contextmanager
def _locally(settings: Settings, results: ResultsFolder, jobs: int) -> Iterator[Submit]:
    with threads(jobs) as pool:
        yield lambda planned: pool.submit(planned.run, settings, results)


def sweep(
    planned: Sequence[Planned],
    settings: Settings,
    results: ResultsFolder,
    jobs: int,
    budget: float | None = None,
    scheduler: str | None = None,
    retry_failed: bool = False,
) -> Swept:
    settings = capped(settings, budget)
    cap, swept = _cap(settings), Swept()

    def charge(record: Record) -> float:
        return cap if record.verdict_cost_usd is None else record.verdict_cost_usd

    if scheduler:
        from bakeoff.sweeps.cluster import on_cluster

        runner = on_cluster(scheduler, settings, results, jobs)
    else:
        runner = _locally(settings, results, jobs)
    with results.exclusively("runs"), runner as submit:
        found = {run.id: results.record(run.id) for run in planned}
        done = {id: r for id, r in found.items() if r and not (retry_failed and r.status in _RETRIED)}
        waiting = deque(run for run in planned if run.id not in done)
        for run in planned:
            # Format 1 recorded no contender, though the key shows which it was.
            if (record := done.get(run.id)) and record.contender != run.contender.name:
                record.contender = run.contender.name
                results.save(record)
            if record and (rescored := settings.assignment.rescored(record, run.case)) != record:
                done[run.id] = rescored
                results.save(rescored)
        for run in waiting:
            results.abandon(run.id, keep=settings.live)
        spent = sum(map(charge, done.values())) + cap * sum(results.times_abandoned(run.id) for run in planned)
        if done:
            swept.notes.append(f"{len(done)} of {len(planned)} runs were already in the folder, and were not repeated.")
        running: set[Future[Record]] = set()
        with tqdm(total=len(planned), initial=len(done), desc="sweep", unit="run", leave=False, disable=None) as bar:
            while True:
                while waiting and len(running) < jobs and (budget is None or spent + cap * len(running) < budget):
                    running.add(submit(waiting.popleft()))
                if not running:
                    break
                finished, running = wait(running, return_when=FIRST_COMPLETED)
                for record in (future.result() for future in finished):
                    done[record.id] = record
                    spent += charge(record)
                    bar.update()
    swept.records, swept.left = [done[run.id] for run in planned if run.id in done], len(waiting)
    if waiting:
        swept.notes.append(
            f"The budget of ${budget:g} is used up (${spent:.2f} counted), with {len(waiting)} runs left."
        )
    return swept
