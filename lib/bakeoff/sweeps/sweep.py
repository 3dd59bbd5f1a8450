"""Cases × contenders × repeats. The results folder is the only state, so a sweep can be killed and run again."""

import itertools
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

from bakeoff.cases.case import Case
from bakeoff.cases.choose import golden_case
from bakeoff.core.contender import Contender, programs_of
from bakeoff.core.cost import cap_notice
from bakeoff.core.errors import InputError
from bakeoff.core.events import Event
from bakeoff.core.inert import printable
from bakeoff.core.parallel import threads
from bakeoff.core.progress import progress
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.sweeps import keys
from bakeoff.sweeps.budget import Ledger, cap_of, capped, estimate
from bakeoff.sweeps.faults import Outages, may_retry
from bakeoff.triage import audit, flow
from bakeoff.triage.program_files import require_no_later_fix
from bakeoff.triage.settings import Settings

MOST_RUNS, MOST_REPEATS = 100_000, 1000


@dataclass(frozen=True)
class Planned:
    """One run. A golden case travels as its id, and is built only where and when it is needed."""

    contender: Contender
    case: Case | str
    repeat: int
    case_key: str
    task_key: str
    earlier_attempts: tuple[str, ...] = ()
    #: The finished triage and its events, if only its audit has to be done.
    unaudited: tuple[Record, list[Event]] | None = None

    @cached_property
    def id(self) -> str:
        # The task's key tells two contenders of one SDK apart.
        return f"{self.contender.sdk.name}-{self.case_key}-{self.task_key}-{self.repeat}"

    def run(self, settings: Settings, results: ResultsFolder) -> Record:
        case = golden_case(self.case) if isinstance(self.case, str) else self.case
        if self.unaudited and settings.audit:
            auditor = flow.auditor_for(self.contender.sdk, settings.audit)
            return audit.again(*self.unaudited, auditor, case, settings, results)
        about = {name: getattr(self, name) for name in ("repeat", "case_key", "task_key", "earlier_attempts")}
        return flow.triage(self.contender, case, settings, results, self.id, **about)[0]


@dataclass
class Swept:
    records: list[Record] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    #: Runs that the budget or a provider did not allow, or that were lost with their worker.
    left: list[Planned] = field(default_factory=list)


def plan(cases: Sequence[Case | str], chosen: Sequence[Contender], repeats: int, settings: Settings) -> list[Planned]:
    """Repeat by repeat and case by case, so that a sweep that is cut short has treated the contenders alike."""
    if len(cases) * len(chosen) * repeats > MOST_RUNS:
        raise InputError(f"A sweep has at most {MOST_RUNS:,} runs: use fewer cases or repeats.")
    programs = programs_of(chosen)
    for case in cases:
        settings.assignment.check(case)
    filled = [settings.assignment.filled(case, programs) for case in cases]
    for program, (case, cells) in itertools.product(programs, zip(cases, filled, strict=True)):
        if not isinstance(case, str):
            require_no_later_fix(program, case, cells.get("base"), settings.assignment.is_fix)
    case_keys = [keys.run_key(case, settings.assignment, cells) for case, cells in zip(cases, filled, strict=True)]
    task_keys = {one: keys.task_key(one, settings) for one in chosen}
    return [
        Planned(one, case, repeat, key, task_keys[one])
        for repeat in range(1, repeats + 1)
        for case, key in zip(cases, case_keys, strict=True)
        for one in chosen
    ]


def spread_out(planned: Sequence[Planned], settings: Settings) -> list[Planned]:
    """Each golden case through one contender, in turn, where the script would give them all the same verdict."""
    contenders, cases = list(dict.fromkeys(r.contender for r in planned)), dict.fromkeys(r.case_key for r in planned)
    alike = all(isinstance(run.case, str) for run in planned) and not any(
        one.recipe or not one.sdk.driver for one in contenders
    )
    if settings.live or settings.assignment.own or not alike or len(cases) < len(contenders):
        return list(planned)
    takers = dict(zip(cases, itertools.cycle(contenders)))
    return [run for run in planned if takers[run.case_key] == run.contender]


#: The future gives None for a run that was lost with its worker.
Submit = Callable[[Planned], "Future[Record | None]"]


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
    cap, swept, ledger, outages = cap_of(settings), Swept(), Ledger(results, settings), Outages()

    def redoable(record: Record) -> bool:
        return may_retry(record, settings.limits.usd) or audit.is_missing(record)

    if scheduler:
        from bakeoff.sweeps.cluster import on_cluster

        runner = on_cluster(scheduler, settings, results, jobs)
    else:
        runner = _locally(settings, results, jobs)
    with results.exclusively("runs"), runner as submit:
        stored = _rescored(planned, settings, results)
        done = {run.id: stored[run.id] for run in planned if run.id in stored}
        waiting = deque(run for run in planned if run.id not in done or (retry_failed and redoable(done[run.id])))
        charges = {run.id: ledger.charge(run.id, done.get(run.id)) for run in planned}
        spent, kept = sum(charges.values()), len(planned) - len(waiting)
        if kept:
            swept.notes.append(f"{kept} of {len(planned)} runs were already in the folder, and were not repeated.")
        superseded = _superseded(planned, stored, settings.live)
        if settings.live and waiting:
            whole = Counter(run.contender for run in waiting if not (run.id in done and audit.is_missing(done[run.id])))
            caps = (cap_notice(one.sdk, one.model, settings.limits.usd, settings.prices) for one in whole)
            for line in (*superseded, *caps, *estimate(whole, list(stored.values()), settings)):
                print(printable(line), flush=True)
        else:
            swept.notes += superseded
        running: dict[Future[Record | None], Planned] = {}
        lost = 0
        with progress("sweep", "run", len(planned), kept) as advance:
            while True:
                while waiting and len(running) < jobs and (budget is None or spent + cap * len(running) < budget):
                    if (run := waiting.popleft()).contender.name in outages.stopped:
                        swept.left.append(run)
                    else:
                        running[submit(_make_way(run, done.get(run.id), results, settings.live))] = run
                if not running:
                    break
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    run, record = running.pop(future), future.result()
                    spent += ledger.charge(run.id, record) - charges[run.id]
                    if record:
                        done[run.id] = record
                        outages.note(record)
                    else:
                        swept.left.append(run)
                        lost += 1
                    advance()
    swept.records = [done[run.id] for run in planned if run.id in done]
    swept.left += waiting
    left = Counter(run.contender.name for run in swept.left)
    swept.notes += [
        f"{name} was stopped with {left[name]} runs left, because {why}. Run this again to resume."
        for name, why in outages.stopped.items()
        if left[name]
    ]
    if lost:
        counted = " Each counts at its cap." * settings.live
        swept.notes.append(f"{lost} runs were lost with their Dask worker.{counted} Run this again to resume.")
    if unpaid := sum(run.contender.name not in outages.stopped for run in waiting):
        swept.notes.append(f"The budget of ${budget:g} is used up (${spent:.2f} counted), with {unpaid} runs left.")
    if faults := sum(map(redoable, swept.records)):
        swept.notes.append(f"Misses that are no fault of the agent's, and that --retry-failed redoes: {faults}.")
    return swept


def _rescored(planned: Sequence[Planned], settings: Settings, results: ResultsFolder) -> dict[str, Record]:
    """The folder's runs by id. Those of these cases get today's labels, whatever their contender."""
    cases = {run.case_key: run.case for run in planned}
    by_id = {case.id: (key, case) for key, case in cases.items() if not isinstance(case, str)}
    task, stored = settings.assignment.own and settings.assignment.own.name, {}
    for record in results.records():
        fresh = record
        if record.repeat and record.case_key not in cases and record.case in by_id:
            key, case = by_id[record.case]
            if keys.case_key(case, record.label) == record.case_key:
                fresh = record.model_copy(update={"case_key": key})
        if fresh.case_key in cases and fresh.task == task:
            fresh = settings.assignment.rescored(fresh, cases[fresh.case_key])
        if fresh != record:
            results.save(fresh)
        stored[fresh.id] = fresh
    for run in planned:
        # Format 1 recorded no contender, though the key shows which it was.
        if (found := stored.get(run.id)) and found.contender != run.contender.name:
            found.contender = run.contender.name
            results.save(found)
    return stored


def _superseded(planned: Sequence[Planned], stored: dict[str, Record], live: bool) -> list[str]:
    """Says so if the same contenders did the same cases in another way."""
    cells = {(run.contender.name, run.case_key): run.task_key for run in planned}
    alike = (r for r in stored.values() if r.role == "triage" and (r.evidence == "live") == live)
    if not (count := sum(cells.get((r.contender, r.case_key), r.task_key) != r.task_key for r in alike)):
        return []
    return [
        f"{count} stored runs of these cases had another prompt, settings or version. They are not reused, "
        "and are outside this sweep's score and budget; the report gives them rows of their own."
    ]


def _make_way(run: Planned, record: Record | None, results: ResultsFolder, live: bool) -> Planned:
    """Only as the run starts, so that a failure whose retry the budget does not allow stays in the score."""
    # An auditor that saw only some of the events would reject a sound report.
    if record and audit.is_missing(record) and (events := results.whole_events(run.id)):
        results.abandon(run.id, keep=live, audit_only=True)
        return replace(run, unaudited=(record, events))
    results.abandon(run.id, keep=live or (results.runs / run.id / "run.json").exists())
    earlier = filter(None, (results.record(folder) for folder in results.abandoned(run.id) if folder.name == run.id))
    return replace(run, earlier_attempts=tuple(r.status for r in sorted(earlier, key=lambda r: r.started)))
