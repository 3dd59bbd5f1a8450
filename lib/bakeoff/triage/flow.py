"""One case through one contender: clone, rehearse, ask, check, and what follows from the verdict."""

import json
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from bakeoff.cases.case import Case
from bakeoff.core import registry
from bakeoff.core.command import Command
from bakeoff.core.contender import Contender, programs_of
from bakeoff.core.cost import total
from bakeoff.core.errors import InputError
from bakeoff.core.events import Event
from bakeoff.core.git import resolve_commit
from bakeoff.core.record import Gate, Record
from bakeoff.core.results import ResultsFolder
from bakeoff.core.sdk import Sdk, Task
from bakeoff.core.stored import write_atomically
from bakeoff.isolation import checkout
from bakeoff.isolation.snapshot import changes, snapshot
from bakeoff.isolation.workspace import Workspace, passed_variables, require_credentials, vendor_keys
from bakeoff.logs.reading import copy_as_text
from bakeoff.triage import actions, exposure, gates
from bakeoff.triage.agent import AgentRunner, judge
from bakeoff.triage.audit import audit
from bakeoff.triage.change import Change
from bakeoff.triage.fix import fix
from bakeoff.triage.program import run_program
from bakeoff.triage.program_files import require_without
from bakeoff.triage.rehearsal import rehearse
from bakeoff.triage.script import own_task
from bakeoff.triage.script.roles import repair, rule_based
from bakeoff.triage.settings import Settings
from bakeoff.triage.site import NotReady, Site
from bakeoff.triage.suite import failed_in
from bakeoff.triage.verification import verify


def check(chosen: Sequence[Contender], settings: Settings, case: Case | None = None) -> None:
    """Refuse what can't work, before any agent starts."""
    passed_variables(settings.env)
    if (own := settings.assignment.own) and (settings.audit or settings.fix):
        raise InputError(f"An audit and a fix follow a triage's verdict, which the task {own.name} does not give.")
    programs = programs_of(chosen)
    for program in programs:
        require_without(program, vendor_keys())
    if (settings.audit or settings.fix) and programs:
        raise InputError("A program of your own has no audit and no --fix. To score its edits, give --task fix.")
    if settings.allowed_hosts and not (programs or settings.fix or settings.assignment.edits):
        raise InputError("--allowed-host is for a program of your own, or for the set-up after a patch: leave it out.")
    if settings.fix and not settings.verify:
        raise InputError("A fix follows only a confirmed verdict: leave out --no-verify, or --fix.")
    auditors = [registry.get(auditor_for(one.sdk, settings.audit)) for one in chosen if settings.audit]
    if unable := next((sdk for sdk in (*(one.sdk for one in chosen), *auditors) if not sdk.can_triage), None):
        raise InputError(f"{unable.name} can only be probed: give its Sdk a `triage` method, or leave it out.")
    if settings.live:
        for one in chosen:
            require_credentials([one.sdk], one.model)
        require_credentials(auditors)
    if case:
        settings.assignment.filled(case, programs)
        exposure.require(chosen, settings, case.golden)
    if settings.in_place and case and case.commit != resolve_commit(case.repo, "HEAD"):
        raise InputError(f"--in-place uses the checkout as it is: check out {case.commit[:10]} first.")


def auditor_for(sdk: Sdk, wanted: str) -> str:
    """`other` is the next SDK in the list whose runtime is real offline too."""
    if wanted.lower() == "other":
        return next(n for n, o in registry.sdks().items() if n != sdk.name and o.offline_evidence == "observed")
    if registry.get(wanted).name == sdk.name:
        raise InputError(f"{sdk.name} can't audit its own report: name another SDK, or `other`.")
    return registry.get(wanted).name


def triage(
    contender: Contender,
    case: Case,
    settings: Settings,
    results: ResultsFolder,
    run_id: str | None = None,
    watch: Callable[[str, Event], object] | None = None,
    **about: Any,
) -> list[Record]:
    """The triage's record, followed by those of its audit and fix, if any. All are saved."""
    exposure.require([contender], settings, case.golden)
    sdk, case = contender.sdk, replace(case, in_place=settings.in_place, no_sandbox=settings.no_sandbox)
    run_id = run_id or f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{contender.slug}-{os.urandom(3).hex()}"
    assignment, label = settings.assignment, settings.assignment.label(case)
    if own := assignment.own:
        about["task"] = own.name
        script = repair if assignment.is_fix else partial(own_task.answer, own.schema, assignment.baseline(case))
        settings = replace(settings, scripted=script) if settings.scripted is rule_based else settings
    about |= {"case": case.id, "commit": case.commit, "test_command": case.test_command, "label": label}
    about["contender"] = contender.name
    passed = passed_variables(settings.env)
    with Workspace(own_python=case.golden) as workspace:
        runner = AgentRunner.of(case, settings, workspace, results, about, watch)
        site, notes = Site(case, workspace, passed), [*case.notes, *exposure.of(sdk, settings)]
        # The agent, its quotes and its auditor have the masked log. Our own runs are compared with the real one.
        (log := workspace.inputs / "ci.log").touch()
        masked = replace(case, log=log if case.log_is_absent else copy_as_text(case.log, log, runner.hide))
        try:
            job, written_by_tests = _prepare(contender, site, settings, notes)
            failing = failed_in(case.log) if assignment.is_fix else ()
            known = failing, case.suspect_commit, case.category
            change = Change(runner, site, *known, must_fix=assignment.is_fix) if assignment.edits else None
        except NotReady as fault:
            return [runner.save(assignment.scored(runner.blank(sdk, run_id, detail=str(fault), notes=notes)))]
        prompt = assignment.prompt(masked, masked.log)
        before = snapshot(workspace.repo)

        with site.without_stubs():
            if isinstance(sdk, Command):
                record, turn = run_program(runner, sdk, site, run_id, job, prompt)
            else:
                record, turn = runner.run(sdk, run_id, job, prompt, log=None if case.log_is_absent else case.log)
        record.notes[:0] = notes
        record.verdict_cost_usd = record.cost_usd
        valid_report = record.status == "accepted"
        if change:
            change.judge(record)
            record.edit = change.edit
            if change.edit:
                shutil.copyfile(change.patch, results.runs / run_id / "fix.patch")
        elif record.gates:
            judge(record, gates.side_effects(before, workspace.repo, written_by_tests))
        if own:
            if record.status == "accepted":
                usable = runner.redactor.without_those_in(case.repo, case.commit).value(record.report)
                write_atomically(results.runs / run_id / "triage.json", json.dumps(usable, indent=1) + "\n")
            return [runner.save(assignment.scored(record))]
        if valid_report:
            record.report = gates.with_resolved_commit(record.report, case, workspace.repo)
            judge(record, gates.evidence(record.report, turn, masked, workspace.repo))
        if settings.verify and record.status == "accepted":
            record.verification = found = verify(record.report, case, passed, settings.limits.seconds)
            said = f"{found.result}: {found.detail}"
            judge(record, Gate(name="verified", passed=found.result != "contradicted", detail=said))
        following = []
        if settings.audit and record.status == "accepted":
            gate, audited = audit(runner, auditor_for(sdk, settings.audit), record, turn, masked)
            judge(record, gate)
            record.verdict_cost_usd = total([record.cost_usd, audited.cost_usd])
            following.append(audited)
        record.actions = actions.for_verdict(record)
        if record.verdict:
            usable = runner.redactor.without_those_in(case.repo, case.commit).report(record.report)
            write_atomically(results.runs / run_id / "triage.json", actions.verdict_file(record, usable))
        saved = runner.save(record)
        if settings.fix and record.verdict in gates.NEEDS_A_COMMIT:
            following.append(fix(runner, sdk, site, job, record, turn))
        return [saved, *following]


def _prepare(contender: Contender, site: Site, settings: Settings, notes: list[str]) -> tuple[Task, list[str]]:
    """The agent's task, and the files that the tests write by themselves. Adds to `notes`."""
    sdk, case, workspace = contender.sdk, site.case, site.workspace
    if problem := sdk.sandbox_broken():
        raise NotReady(problem)
    if not (case.golden or settings.in_place) and checkout.uncommitted(case.repo):
        notes.append(f"The repository's uncommitted changes are not in the clone, which is at {case.commit[:10]}.")
    site.prepare(case.commit, settings.limits.seconds)
    notes += [*(gap.text for gap in site.gaps), *site.notes]
    job = Task(
        "fix" if settings.assignment.edits else "triage",
        workspace.repo,
        workspace.inputs,
        case.test_command,
        settings.assignment.schema,
        settings.limits,
        contender.model,
        confinement=site.confinement,
        adjust=contender.recipe,
        effort=contender.effort,
    )
    # Offline there is no payment to protect, and a golden case brings all that it needs.
    if case.log_is_absent or not (case.test_command and (settings.live or (settings.verify and not case.golden))):
        return job, []
    untouched = snapshot(workspace.repo)
    notes += rehearse(sdk, job, site, passed_variables(settings.env), strict=settings.verify)
    return job, changes(untouched, snapshot(workspace.repo))
