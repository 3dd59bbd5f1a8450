"""What a notebook calls. Every argument may arrive as papermill passes it, and is checked before any agent starts."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bakeoff import checking, loading
from bakeoff.analysis import drift, loop
from bakeoff.analysis.bill import Assumed, Workload
from bakeoff.analysis.decision import DEFAULT_PRESET, Choice
from bakeoff.cases.choose import choose_cases, fixable
from bakeoff.check.prober import Prober
from bakeoff.check.starters import starter_for
from bakeoff.check.stored_programs import COMMANDS, ProgramsFile, triggers
from bakeoff.core import contender, last_answer, registry
from bakeoff.core.command import Command
from bakeoff.core.cost import read_prices
from bakeoff.core.errors import GatesFailed, InputError, Interrupted
from bakeoff.core.inert import printable
from bakeoff.core.options import SweepOptions
from bakeoff.core.parallel import jobs_from
from bakeoff.core.parameters import count, exact_text, flag, number
from bakeoff.core.paths import typed_path
from bakeoff.core.presets import asked_of_starter
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder, default_folder
from bakeoff.core.stored import write_atomically
from bakeoff.probes import catalogue
from bakeoff.probes.attempt import attempt
from bakeoff.probes.wiretap import wiretap
from bakeoff.report.attempt import Attempt
from bakeoff.report.check import Check
from bakeoff.report.dashboard import Dashboard
from bakeoff.report.decision import Decision, preset_table
from bakeoff.report.drift import Drift
from bakeoff.report.export import export_folder
from bakeoff.report.files import SourceFile
from bakeoff.report.findings import Findings
from bakeoff.report.html import Table
from bakeoff.report.junit import Entry, of_finding, of_run, require_writable, write_junit
from bakeoff.report.loop import LeftToBuild
from bakeoff.report.page import write_report
from bakeoff.report.picks import Picks
from bakeoff.report.programs import Programs
from bakeoff.report.triage import Triage
from bakeoff.report.wiretap import Wiretap
from bakeoff.sweeps import sweep
from bakeoff.sweeps.budget import overshoot_notice
from bakeoff.triage import exposure, flow
from bakeoff.triage.request import NEXT, TriageRequest, read_settings

Names = str | Iterable[str] | None


class Workbook:
    """Runs the chosen SDKs and keeps the results in the folder `out`. `SDK:MODEL` chooses a model too.

    >>> book = Workbook()
    >>> book.triage("regression")
    >>> book.probe("permissions").explain("permissions.keys-hidden")

    Without `out`, the folder is `results` at the project's top, as on the command line.
    `load` is a Python file of your own probes, presets and SDKs, or a list of them.
    """

    def __init__(
        self, sdks: Names = None, live: object = False, out: str | Path | None = None, load: loading.Files = None
    ) -> None:
        loading.load(load)
        chosen, self._live = contender.select(sdks), flag("live", live)
        self._named = sdks is not None
        self._contenders = chosen if sdks is not None else contender.for_triage(None)
        # Probes are about the harness, so they use each SDK once, whatever its models.
        self._sdks = contender.sdks_of(chosen)
        self._results = ResultsFolder(out if isinstance(out, Path) else exact_text("out", out) or default_folder())
        self._prober = Prober(self._sdks, self._live, self._results)
        self._failures: list[str] = []

    @property
    def folder(self) -> Path:
        """Where the results are kept."""
        return self._results.path

    def triage(self, case: str = "regression", *, fail_on_gates: object = False, **options: Any) -> Triage:
        """One golden `case`, or your own `repo`, `log` and `test_command`, through each contender.

        The options are those of `bakeoff triage`, such as `fix`, `audit` and `max_usd`. With `fail_on_gates`, a triage
        that is not accepted raises an error, once the results are saved.
        """
        strict = flag("fail_on_gates", fail_on_gates)
        request = TriageRequest.of(self._contenders, self._live, case, **options)
        triage = Triage(request.run(self._results), self._results, request.notes)
        self._failures += _not_accepted(triage.records)
        if strict:
            _raise_for(_not_accepted(triage.runs))
        return triage

    def probe(self, *ids: str, jobs: object = None, junit: str | Path | None = None, fresh: object = False) -> Findings:
        """Run the probes whose ids begin with any of `ids`, or all of them.

        Unless `fresh`, a stored finding is reused if the SDK, the code and the machine's abilities are the same.
        """
        last_answer.withdraw("probe", self.folder, junit)
        probes, junit_file = catalogue.select(ids), require_writable(junit)
        file, reused = self._prober.probe(probes, jobs_from(jobs), flag("fresh", fresh))
        if junit_file:
            write_junit(junit_file, "bakeoff probe", map(of_finding, file.findings))
        self._failures += file.errors()
        return Findings(file, reused)

    def attempt(self, sdk: str, *steps_and_options: object, **keywords: object) -> Attempt:
        """Try your own steps against one SDK, always with the scripted model.

        The options are the vendor's own objects, with any hooks and tools that you define, or their keywords. Or give
        one function that makes them, as a recipe's `start` does. The SDK need not be among the workbook's.
        """
        return Attempt(**vars(attempt(registry.get(sdk), steps_and_options, keywords)))

    def wiretap(self, sdk: str, program: Callable[..., object], script: object = (), /, **arguments: object) -> Wiretap:
        """Call `program(**arguments)` in an isolated process in which `sdk` reaches only the scripted model.

        `script` lists the model's replies: a text, or a step such as `Call("tool", {...})`. For several agents it is a
        dict of such lists, by a name that the agent's instructions hold.
        """
        return Wiretap(**vars(wiretap(registry.get(sdk), program, script, arguments)))

    def starter(self, sdk: str, must_haves: Names = DEFAULT_PRESET, out: str | Path | None = None) -> SourceFile:
        """The program that `bakeoff starter` prints. With `out`, it is written there too, unless that exists."""
        path = starter_for(registry.get(sdk), Choice.of(must_haves).must_haves)
        if out and not typed_path(out).exists():
            shutil.copyfile(path, typed_path(out))
        return SourceFile(typed_path(out).absolute() if out else path)

    def report(self) -> Path:
        """Writes report.html from all that the folder holds."""
        return write_report([self._results], self._results)

    def sweep(
        self,
        cases: str | Path | Sequence[str] | None = None,
        *,
        command: str | Sequence[str] | None = None,
        **options: Any,
    ) -> Dashboard:
        """The golden set, some of its ids, or a CSV file of your own. The options are those of `bakeoff sweep`.

        With a `command`, your own program is a contender: the only one, unless the workbook was given `sdks`.
        """
        given = SweepOptions(**options)
        last_answer.withdraw("sweep", self.folder, given.junit)
        contenders = self._contenders if self._named or not command else []
        if command:
            program = Command(command, given.home, given.finish_with)
            contenders = [*contenders, contender.Contender(Command.name, program)]
        elif given.home or given.finish_with:
            raise InputError("--home and --finish-with are for the command after `--`. A named contender has its own.")
        contenders = [one.as_it_stands(loading.loaded()) for one in contenders]
        contenders, settings = contender.with_model(contenders, given.model), read_settings(self._live, given)
        settings = replace(settings, audit="other") if settings.audit == NEXT else settings
        budget = None if given.budget_usd is None else number("budget_usd", given.budget_usd, above=0)
        if self._live and budget is None:
            raise InputError("A live sweep needs a budget: give --budget-usd, or budget_usd in the notebook.")
        # On a cluster, the workers' own variables hold the credentials.
        flow.check(contenders, replace(settings, live=self._live and not given.scheduler))
        chosen, notes = choose_cases(cases, settings.assignment.columns)
        if settings.assignment.is_fix:
            chosen, left_out = fixable(chosen)
            notes += left_out
        if not given.scheduler:
            exposure.require(contenders, settings, golden=all(isinstance(case, str) for case in chosen))
        planned = sweep.plan(chosen, contenders, count("repeats", given.repeats, sweep.MOST_REPEATS), settings)
        planned = sweep.spread_out(planned, settings) if flag("spread", given.spread) else planned
        at_once, retry = jobs_from(given.jobs), flag("retry_failed", given.retry_failed)
        junit_file = require_writable(given.junit)
        exposure.announce(dict.fromkeys(contenders, settings))
        if budget:
            print(overshoot_notice(budget, settings), flush=True)
        try:
            swept = sweep.sweep(planned, settings, self._results, at_once, budget, given.scheduler, retry)
        except KeyboardInterrupt:
            export_folder(self._results)
            kept = sum(self._results.record(run.id) is not None for run in planned)
            raise Interrupted(
                f"{kept} of {len(planned)} runs are finished and kept. Run this again to resume."
            ) from None
        export_folder(self._results)
        if junit_file:
            undone = {run.id for run in swept.left} - {record.id for record in swept.records}
            left = [Entry("not run", id, "skipped", "The sweep stopped before it.") for id in sorted(undone)]
            write_junit(junit_file, "bakeoff sweep", [*map(of_run, swept.records), *left])
        self._failures += _not_accepted(swept.records)
        self._failures += [f"The sweep left {len(swept.left)} of its runs undone."] if swept.left else []
        return Dashboard(swept.records, [*notes, *swept.notes], len(swept.left), self._results)

    def decide(self, must_haves: Names, needs: Names = None, nice_to_haves: Names = None) -> Decision:
        """Probes what the folder lacks of the must-haves and nice-to-haves, and writes decision.md.

        In a notebook that is run by hand, a choice made in a `picker` with these same arguments takes their place.
        """
        asked = Choice.of(must_haves, needs, nice_to_haves)
        picked = Picks(self._results).instead_of(asked)
        return self._decide(picked or asked, asked)

    def _decide(self, choice: Choice, parameters: Choice) -> Decision:
        file = self._prober.current([*choice.must_haves, *choice.nice_to_haves], choice.of_the_starter)
        self._failures += file.errors()
        assumed = Assumed.stored_in(self._results) or Assumed()
        place = f"{self.folder} {[sdk.name for sdk in self._sdks]} {parameters}"
        picked, of_loop = not choice.same_as(parameters), loop.stored_in(self._results)
        decision = Decision(choice, file, picked, of_loop, assumed, place)
        write_atomically(self._results.path / "decision.json", choice.model_dump_json(indent=1) + "\n")
        decision.write_record(self._results)
        return decision

    def assume(self, prices: object = None, **workload: object) -> None:
        """Set the workload and prices of every projected cost in this folder's report and decision.

        The keywords are those of `Findings.monthly_bill`, such as `runs_per_day`.
        """
        Assumed(workload=Workload.checked(**workload), prices=read_prices(prices)).keep_in(self._results)

    def left_to_build(self, *needs: str) -> LeftToBuild:
        """What an agent loop leaves to you of these presets or probes, beside the harnesses.

        Probes what the folder lacks, always with the scripted model.
        """
        ids, sdk = Choice.of(", ".join(map(str, needs))).must_haves, registry.get(loop.LOOP)
        is_column = sdk in self._sdks or any(f.sdk == sdk.name for f in self._results.findings().findings)
        folder = self._results if is_column else loop.beside(self._results)
        found = Prober([sdk], False, folder).current([*ids, loop.CONFINES])
        others = [each for each in self._sdks if each is not sdk]
        harnesses = Prober(others, False, self._results).current(ids)
        self._failures += [*found.errors(), *harnesses.errors()]
        return LeftToBuild(loop.Remainder(ids, found), harnesses, stayed_offline=self._live)

    def check(self, command: str | Sequence[str], must_haves: Names = DEFAULT_PRESET, **options: Any) -> Check:
        """Test a program of your own from outside, always with the scripted model. Writes check.json and check.html.

        The options are those of `bakeoff check`, such as `test_command`, `include` and `accept`.
        """
        return checking.check(self._results, command, must_haves, **options)

    def programs(self) -> Programs:
        """What `check` found of a triage agent in each of several frameworks. It is stored, so nothing is run."""
        return Programs(ProgramsFile.read())

    def triggers(self, others: object = False) -> Programs:
        """What `check` found of `claude -p` and `codex exec`, beside the starters. It is stored, so nothing is run.

        With `others`, the columns are those of other people's agents, such as Gemini CLI.
        """
        if flag("others", others):
            commands = [each for each in ProgramsFile.read(COMMANDS).programs if each.layer == "command"]
            return Programs(ProgramsFile(programs=commands), "Other agents, each started as its docs say.")
        starters = [each for each in ProgramsFile.read().programs if each.source.startswith("lib/")]
        return Programs(ProgramsFile(programs=[*triggers(), *starters]), "The vendors' commands, and the starters.")

    def presets(self) -> Table:
        """Each SDK's verdict for every preset. Probes what the folder lacks."""
        triaging, editing = asked_of_starter(edits=False), asked_of_starter(edits=True)
        return preset_table(self._prober.current([*triaging, *editing], triaging, editing))

    def picker(self, must_haves: Names, needs: Names = None, nice_to_haves: Names = None) -> object:
        """A form for `decide`, whose choice is kept until these arguments change."""
        from bakeoff.report.picker import picker

        return picker(Choice.of(must_haves, needs, nice_to_haves), Picks(self._results), self._decide)

    def diff(self, old: str | Path = "baseline", new: str | Path | None = None) -> Drift:
        """What changed between two results. Without `new`, that is the installed SDKs, probed as needed."""
        before = drift.load(old)
        after = drift.load(new) if new else self._prober.current(list(catalogue.catalogue()))
        self._failures += [] if new else after.errors()
        return Drift.between(before, after)

    def finish(self, fail_on_gates: object = True) -> None:
        """For a notebook's last cell, so that papermill fails where the command line would, with all results shown.

        Raises `GatesFailed` if a run of this workbook's was not accepted, a sweep stopped early, or a probe crashed.
        """
        if flag("fail_on_gates", fail_on_gates):
            _raise_for(self._failures)


def _not_accepted(records: Iterable[Record]) -> list[str]:
    return [f"{r.contender}: {r.status} ({r.role} of {r.case}: {r.detail})." for r in records if r.status != "accepted"]


def _raise_for(failures: list[str]) -> None:
    if failures := list(dict.fromkeys(failures)):
        more = f" And {len(failures) - 5} more." if len(failures) > 5 else ""
        raise GatesFailed(printable(" ".join(failures[:5]) + more))
