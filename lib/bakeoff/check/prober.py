"""Findings for a results folder: those that are stored and still hold, and new ones for the rest."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import product
from typing import TypeVar

from bakeoff.check.run import check_starter
from bakeoff.check.starters import claimed_by_starter, starter_for
from bakeoff.core.findings import Figure, Finding, FindingsFile, Stamped, here_and_now
from bakeoff.core.parallel import jobs_from
from bakeoff.core.presets import wants_edits
from bakeoff.core.results import ResultsFolder
from bakeoff.core.sdk import Sdk
from bakeoff.isolation.workspace import require_credentials
from bakeoff.lab.subject import Played
from bakeoff.probes import surveys
from bakeoff.probes.catalogue import PLANS, Probe, catalogue
from bakeoff.probes.conditions import conditions, digest
from bakeoff.probes.runner import find, plan_for
from bakeoff.probes.suite import Cell, live_notice, run_suite, surveys_of

#: Set by `bakeoff run` for its notebooks, the second with --fresh.
BATCH, FRESH = "BAKEOFF_BATCH", "BAKEOFF_FRESH"

Result = TypeVar("Result", bound=Stamped)


def reuses_earlier_results() -> bool:
    return not any(os.environ.get(name, "").lower() not in ("", "0", "false") for name in (FRESH, "CI"))


def _new_batch() -> str:
    """The notebooks of one `bakeoff run` are one batch."""
    return os.environ.get(BATCH) or os.urandom(8).hex()


class Prober:
    """Within one batch, nothing is found twice. From an earlier one, only an answer of our own code is reused.

    What left a cell unknown may be gone, and the code of a user's probe may have changed where we can't see it.
    """

    def __init__(self, sdks: Sequence[Sdk], live: bool, results: ResultsFolder) -> None:
        self._sdks, self._live, self._results, self._batch = sdks, live, results, _new_batch()

    def probe(self, probes: Sequence[Probe], jobs: int, fresh: bool) -> tuple[FindingsFile, list[Finding]]:
        """The findings with their dimensions' figures, and those of them that an earlier batch found."""
        self._batch = _new_batch()
        cells = [(probe, sdk) for probe in probes for sdk in self._sdks]
        file = self._find(cells, surveys_of(cells), jobs, lambda probe, sdk: fresh or _is_users(probe, sdk))
        return file, [finding for finding in file.findings if finding.batch != self._batch]

    def current(self, ids: Sequence[str], *of_starters: Sequence[str]) -> FindingsFile:
        """All that the folder has for the installed versions, with these probes up to date.

        Each further list is checked in one program: the starter that it takes.
        """
        probes = catalogue()
        cells = [(probes[id], sdk) for id in dict.fromkeys(ids) for sdk in self._sdks]
        self._find(cells, [], jobs_from(None), lambda probe, sdk: False)
        for sdk, together in product(self._sdks, of_starters):
            self.check_starter(sdk, together)
        return self._results.findings().of_versions({(sdk.name, sdk.version) for sdk in self._sdks})

    def _find(
        self,
        cells: Sequence[Cell],
        measurements: Sequence[tuple[surveys.Survey, Sdk]],
        jobs: int,
        again: Callable[[Probe | None, Sdk], bool],
    ) -> FindingsFile:
        # A findings.json of a newer format is refused now, and not after the work is done.
        stored, machine = self._results.create().findings(), {sdk: conditions(sdk) for sdk in self._sdks}
        work: list[Callable[[], Finding | list[Figure]]] = []
        figures: list[Figure] = []
        found: dict[tuple[str, str], Finding] = {}
        # First, because they take longest.
        for survey, sdk in measurements:
            wanted = digest(machine[sdk], survey.__name__)
            if not again(None, sdk) and (kept := self._reusable(stored.figures, wanted, _is_users(None, sdk))):
                figures += kept
            else:
                work.append(partial(self._measure, survey, sdk, wanted))
        missing, played = [], Played()
        for probe, sdk in cells:
            runnable = plan_for(probe, sdk, self._live)
            endpoint = [os.environ.get(name) for name in sdk.endpoint_variables] if runnable and runnable[2] else None
            wanted = digest(machine[sdk], probe.id, endpoint)
            reusable = self._reusable([*stored.findings, *stored.set_aside], wanted, _is_users(probe, sdk))
            if reusable and not again(probe, sdk):
                found[probe.id, sdk.name] = reusable[-1]
            else:
                missing.append((probe, sdk))
                work.append(partial(self._find_one, probe, sdk, wanted, played))
        if self._live and missing:
            require_credentials(self._sdks)
            print(live_notice(missing), flush=True)
        # A probe spends about half of its time waiting, but a vendor limits how much is asked of it at once.
        new = run_suite(work, jobs + 1 if self._live else 2 * jobs, self._results.add_findings)
        found |= {(finding.probe, finding.sdk): finding for finding in new.findings}
        in_order = [found[probe.id, sdk.name] for probe, sdk in cells]
        return FindingsFile(**here_and_now(), findings=in_order, figures=[*figures, *new.figures])

    def check_starter(self, sdk: Sdk, ids: Sequence[str]) -> dict[str, Finding]:
        """Those of these that the SDK claims for a starter, as they hold in the one starter that they take."""
        stored, machine, users = self._results.create().findings(), conditions(sdk), _is_users(None, sdk)
        wanted = {id: digest(machine, id) for id in claimed_by_starter(sdk, ids)}
        name = "editing" if wants_edits(wanted) else "together"
        found = {id: kept[-1] for id in wanted if (kept := self._reusable(getattr(stored, name), wanted[id], users))}
        if missing := [id for id in wanted if id not in found]:
            new = check_starter(sdk, starter_for(sdk, list(wanted)), missing, jobs_from(None) + 1)
            new = [self._stamped(finding, wanted[finding.probe]) for finding in new]
            empty = FindingsFile(date=stored.date, system=stored.system, findings=[])
            self._results.add_findings(empty.model_copy(update={name: new}))
            found |= {finding.probe: finding for finding in new}
        return found

    def _reusable(self, stored: Iterable[Result], wanted: str, users: bool) -> list[Result]:
        earlier = reuses_earlier_results() and not users
        same = (result for result in stored if result.conditions == wanted and not result.error)
        return [result for result in same if result.batch == self._batch or (earlier and result.is_settled)]

    def _find_one(self, probe: Probe, sdk: Sdk, wanted: str, played: Played) -> Finding:
        return self._stamped(find(probe, sdk, self._live, played), wanted)

    def _measure(self, survey: surveys.Survey, sdk: Sdk, wanted: str) -> list[Figure]:
        return [self._stamped(figure, wanted) for figure in surveys.measure(survey, sdk)]

    def _stamped(self, result: Result, wanted: str) -> Result:
        return result.model_copy(update={"conditions": wanted, "batch": self._batch})


def _is_users(probe: Probe | None, sdk: Sdk) -> bool:
    function = probe.function if probe else None
    modules = [type(sdk).__module__, *([function.__module__] if function else [])]
    own_plan = probe is not None and (sdk.name, probe.id) in PLANS
    return own_plan or not all(module.startswith("bakeoff.") for module in modules)
