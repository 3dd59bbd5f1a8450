"""One agent run, in any role: start it, hold it to its limits, and write down what happened."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, Self

from bakeoff.cases.case import Case
from bakeoff.core.cost import best_cost, our_cost, sdk_misprices
from bakeoff.core.events import SHELL, Event
from bakeoff.core.masking import mask
from bakeoff.core.record import Gate, Record, Status
from bakeoff.core.results import ResultsFolder
from bakeoff.core.sdk import Sdk, Task
from bakeoff.core.turn import Turn
from bakeoff.isolation.meter import Meter
from bakeoff.isolation.redact import Redactor, each_text
from bakeoff.isolation.relayed import relayed_session
from bakeoff.isolation.workspace import Workspace, passed_variables
from bakeoff.scripted.server import ScriptedServer
from bakeoff.triage import gates, unmasking
from bakeoff.triage.rehearsal import known_fault
from bakeoff.triage.settings import Settings
from bakeoff.triage.suite import SuiteRun

_CI_RUN_IDS = (
    "BAKEOFF_CI_RUN_ID",
    "GITHUB_RUN_ID",
    "CI_PIPELINE_ID",
    "BUILDKITE_BUILD_ID",
    "CIRCLE_WORKFLOW_ID",
    "BUILD_ID",
)
_IN_PIECES = ("text-delta", "tool-output")
_STATUSES: Mapping[str | None, Status] = {"provider": "provider-error", "limit": "limit"}


@dataclass
class AgentRunner:
    """What the triage, its audit and its fix have in common."""

    settings: Settings
    workspace: Workspace
    results: ResultsFolder
    #: Fields of every record, such as the case.
    about: dict[str, Any]
    watch: Callable[[str, Event], object] | None
    #: For what is stored or printed.
    redactor: Redactor
    #: For what the model gets.
    hide: Callable[[str], str] = mask

    @classmethod
    def of(
        cls,
        case: Case,
        settings: Settings,
        workspace: Workspace,
        results: ResultsFolder,
        about: dict[str, Any],
        watch: Callable[[str, Event], object] | None = None,
    ) -> Self:
        paths = {"<repository>": str(case.repo), "<results>": str(results.path)} | workspace.placeholders
        redactor = Redactor(paths, passed_variables(settings.env).values(), scan=True)
        hide = partial(redactor.without_those_in(case.repo, case.commit).hide, command=case.test_command)
        return cls(settings, workspace, results, about, watch, redactor, hide)

    def blank(self, sdk: Sdk, run_id: str, **fields: Any) -> Record:
        given: dict[str, Any] = {"status": "harness-error", **self.about, **fields}
        return Record(
            id=run_id,
            sdk=sdk.name,
            sdk_version=sdk.version,
            evidence="live" if self.settings.live else sdk.offline_evidence,
            estimated=not self.settings.live,
            started=datetime.now(UTC).isoformat(timespec="milliseconds"),
            ci_run_id=next(filter(None, map(os.environ.get, _CI_RUN_IDS)), None),
            **given,
        )

    def save(self, record: Record) -> Record:
        stored = self.redactor.model(record)
        self.results.save(stored)
        return stored

    @contextmanager
    def event_log(self, record: Record) -> Iterator[Callable[[Event], None]]:
        (folder := self.results.runs / record.id).mkdir(parents=True, exist_ok=True)
        pieces = _Pieces()
        with (folder / "events.jsonl").open("w", encoding="utf-8", buffering=1) as events:

            def store(event: Event) -> None:
                for stored in map(self.redactor.model, pieces.joined(event)):
                    events.write(stored.model_dump_json(exclude_defaults=True) + "\n")
                    if self.watch and stored.kind not in ("other", *_IN_PIECES):
                        self.watch(record.contender, stored)

            yield store

    def run(
        self, sdk: Sdk, run_id: str, task: Task, prompt: str, resume: Turn | None = None, log: Path | None = None
    ) -> tuple[Record, Turn]:
        """The record has the `limits` gate, and the status `accepted` if the turn completed. It is not yet saved.

        The turn is masked as the model saw it, so that a report's quotes can be found in it.
        With the CI `log`, the run is stopped if our clone or sandbox breaks the agent's first run of the tests.
        """
        settings, prices = self.settings, dict(self.settings.prices)
        task = replace(task, free=task.free or sdk_misprices(sdk, task.model, prices))
        recipe = sdk.triage(task, resume.session_id if resume else None)
        record = self.blank(
            sdk,
            run_id,
            role="triage" if settings.assignment.own else task.role,
            options=recipe.shown,
            max_usd=task.limits.usd,
        )
        record.effort = task.effort if sdk.efforts else None
        started, passed = time.monotonic(), passed_variables(settings.env)
        with (
            self.event_log(record) as store,
            nullcontext() if settings.live else ScriptedServer(settings.scripted) as server,
            relayed_session(sdk, recipe, self.workspace, server.url if server else None, passed, self.hide) as session,
        ):
            meter, test_runs = Meter(sdk, session, task.limits, prices, resume.events if resume else ()), []

            def watch(event: Event) -> None:
                store(event)
                if event.model and task.model in prices:
                    # A gateway may answer under another name than the one that was asked for, and priced.
                    prices.setdefault(event.model, prices[task.model])
                meter(event)
                if event.tool == SHELL and gates.is_test_run(event.text, task.test_command):
                    test_runs.append(event.call_id)
                first_result = event.kind == "tool-result" and event.call_id in test_runs[:1]
                if log and first_result and (fault := known_fault(SuiteRun(event.text, event.exit_code), log)):
                    session.stop("harness", fault)

            before = resume.result if resume else None
            turn = session.ask(self.hide(prompt), timeout=task.limits.seconds, watch=watch, before=before)
        record.seconds, record.session_id = round(time.monotonic() - started, 2), turn.session_id
        record.cost_usd, record.cost_source = best_cost(sdk, turn, prices)
        record.sdk_cost_usd, record.table_cost_usd = turn.sdk_cost_usd, our_cost(sdk, turn, prices)
        if server and server.refused:
            record.notes.append(f"Refused, because the run is offline: {', '.join(sorted(set(server.refused)))}.")
        return self.concluded(record, turn, meter, task, log), turn

    def concluded(self, record: Record, turn: Turn, meter: Meter, task: Task, log: Path | None) -> Record:
        """The record already has its cost."""
        settings = self.settings
        for event in turn.of("tool-call", "tool-result"):
            event.text = self.hide(event.text)
        turn.result.text, turn.result.report = self.hide(turn.result.text), each_text(turn.result.report, self.hide)
        record.turns, record.model, record.usage = meter.turns, turn.model, turn.usage
        record.cause = turn.result.cause if turn.result.failure == "provider" else None
        if settings.live:
            meter.note_cap(record)
        record.gates = [gates.limits(turn, meter.turns, record.cost_usd, task.limits)]
        if turn.result.failure not in (None, "schema", "limit"):
            record.status, record.detail = _STATUSES.get(turn.result.failure, "harness-error"), turn.result.text[:500]
        elif not record.gates[0].passed:
            record.status, record.detail = "limit", record.gates[0].detail
        else:
            record.status, record.report = "accepted", turn.result.report
            if task.schema:
                judge(record, gates.schema(record.report, task.schema))
                record.status = "no-report" if record.report is None else record.status
            elif record.role == "triage":
                record.report = turn.result.text
            if turn.result.failure and not turn.result.status:
                record.status, record.detail = "no-report", turn.result.text[:500]
            if log and record.status == "accepted" and not settings.assignment.own:
                record.report["failing_tests"] = [unmasking.as_in(log, test) for test in record.report["failing_tests"]]
        return record


class _Pieces:
    """Streamed text is stored once it is whole, as a secret that comes in two pieces would not be found."""

    def __init__(self) -> None:
        self._open: dict[str | None, list[Event]] = {}

    def joined(self, event: Event) -> Iterator[Event]:
        if event.kind in _IN_PIECES:
            self._open.setdefault(event.call_id, []).append(event)
            return
        ended = [*self._open] if event.result else [event.call_id] if event.kind in ("text", "tool-result") else []
        for pieces in filter(None, (self._open.pop(call, None) for call in ended)):
            yield pieces[0].model_copy(update={"text": "".join(piece.text for piece in pieces), "raw": None})
        yield event


def judge(record: Record, gate: Gate) -> None:
    """Add a gate. The first fault decides the status."""
    record.gates.append(gate)
    if record.status == "accepted" and not gate.passed:
        record.status, record.detail = "rejected", f"{gate.name}: {gate.detail}"
