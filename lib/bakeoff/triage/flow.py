"""One case through one SDK: clone, triage, gates, and what follows from the verdict."""

import os
import subprocess
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any

from bakeoff import sdks
from bakeoff.errors import InputError
from bakeoff.git import resolve_commit
from bakeoff.logs.reading import copy_as_text
from bakeoff.runs.command import run_command
from bakeoff.runs.cost import total
from bakeoff.runs.record import Label, Record
from bakeoff.runs.redact import Redactor
from bakeoff.runs.results import Results
from bakeoff.runs.workspace import PLAIN_PYTEST, Workspace, network, passed_variables, require_credentials
from bakeoff.sdks.base import Sdk, Task
from bakeoff.sdks.events import Event
from bakeoff.triage import actions, checkout, gates, task
from bakeoff.triage.agent import Bench, Settings, judge
from bakeoff.triage.audit import audit
from bakeoff.triage.case import Case
from bakeoff.triage.fix import fix
from bakeoff.triage.snapshot import snapshot


class _NotReady(Exception):
    """The clone could not be made ready for an agent."""


def check(chosen: Iterable[Sdk], settings: Settings, case: Case | None = None) -> None:
    """Refuse what can't work, before any agent starts."""
    chosen, passed = list(chosen), passed_variables(settings.env)
    auditors = [sdks.get(auditor_for(sdk, settings.audit)) for sdk in chosen if settings.audit]
    if secret := next((name for sdk in sdks.SDKS.values() for name in sdk.credentials if name in passed), None):
        raise InputError(f"Leave {secret} out of --env: a live run is given it, and the tests must not see it.")
    if settings.model and len(chosen) > 1:
        raise InputError("A model name belongs to one vendor: choose one SDK, or leave the model out.")
    if settings.live:
        require_credentials(chosen, passed, settings.model)
        require_credentials(auditors, passed)
    if settings.in_place and case and case.commit != resolve_commit(case.repo, "HEAD"):
        raise InputError(f"--in-place uses the checkout as it is: check out {case.commit[:10]} first.")


def auditor_for(sdk: Sdk, wanted: str) -> str:
    """`other` is the next SDK in the list whose runtime is real offline too."""
    if wanted.lower() == "other":
        return next(o.name for o in sdks.SDKS.values() if o is not sdk and o.offline_evidence == "observed")
    if sdks.get(wanted) is sdk:
        raise InputError(f"{sdk.name} can't audit its own report: name another SDK, or `other`.")
    return sdks.get(wanted).name


def triage(
    sdk: Sdk,
    case: Case,
    settings: Settings,
    results: Results,
    run_id: str | None = None,
    watch: Callable[[str, Event], object] = lambda sdk, event: None,
    **about: Any,
) -> list[Record]:
    """The triage's record, followed by those of its audit and fix, if any. All are saved."""
    run_id = run_id or f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{sdk.name}-{os.urandom(3).hex()}"
    label = Label(category=case.category, suspect_commit=case.suspect_commit, twist=case.twist, golden=case.golden)
    about |= {"case": case.id, "commit": case.commit, "test_command": case.test_command, "label": label}
    with Workspace(case.repo if settings.in_place else None, own_python=case.golden) as workspace:
        paths = {"<repository>": str(case.repo), "<results>": str(results.path)} | workspace.placeholders
        redactor = Redactor(paths, passed_variables(settings.env).values())
        bench = Bench(settings, workspace, results, about, watch, redactor)
        try:
            notes = _prepare(case, workspace, settings)
        except _NotReady as fault:
            return [bench.save(bench.blank(sdk, run_id, detail=str(fault)))]
        log = copy_as_text(case.log, workspace.inputs / "ci.log")
        prompt = task.prompt("prompt", test_command=case.test_command, log=log, excerpt=task.log_excerpt(case.log))
        job = Task(
            "triage",
            workspace.repo,
            workspace.inputs,
            case.test_command,
            task.schema(),
            settings.limits,
            settings.model,
        )
        before = snapshot(workspace.repo, results.path.resolve())

        record, turn = bench.run(sdk, run_id, job, prompt)
        record.notes[:0] = notes
        record.verdict_cost_usd = record.cost_usd
        valid_report = record.status == "accepted"
        if record.gates:
            judge(record, gates.side_effects(before, workspace.repo, results.path.resolve()))
        if valid_report:
            record.report = gates.with_resolved_commit(record.report, case, workspace.repo)
            judge(record, gates.evidence(record.report, turn, case, workspace.repo))
        following = []
        if settings.audit and record.status == "accepted":
            gate, audited = audit(bench, auditor_for(sdk, settings.audit), record, turn, case)
            judge(record, gate)
            record.verdict_cost_usd = total([record.cost_usd, audited.cost_usd])
            following.append(audited)
        record.actions = actions.for_verdict(record)
        saved = bench.save(record)
        if settings.fix and record.verdict in gates.NEEDS_A_COMMIT:
            following.append(fix(bench, sdk, job, record, turn))
        return [saved, *following]


def _prepare(case: Case, workspace: Workspace, settings: Settings) -> list[str]:
    notes: list[str] = []
    if not settings.in_place:
        try:
            notes += checkout.clone(case.repo, case.commit, workspace.repo)
        except subprocess.CalledProcessError as error:
            raise _NotReady(f"git could not clone the repository: {error.stderr.strip()[-300:]}") from None
    if case.golden:
        workspace.environment |= PLAIN_PYTEST
    elif not settings.in_place:
        notes += checkout.import_from_clone(case, workspace.repo, workspace.environment)
        if checkout.has_uncommitted_changes(case.repo):
            notes.append(f"The repository's uncommitted changes are not in the clone, which is at {case.commit[:10]}.")
    if case.setup_command:
        # The user's own command, which usually installs packages, so it has their network settings even offline.
        variables = network(None) | passed_variables(settings.env)
        done = run_command(case.setup_command, workspace, variables, settings.limits.seconds)
        if done.exit_code != 0:
            raise _NotReady(f"the set-up command failed: {done.output.strip()[-300:] or f'exit code {done.exit_code}'}")
    return notes
