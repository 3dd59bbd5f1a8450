"""Run a set of probes on a set of SDKs."""

import shutil
from collections.abc import Callable, Sequence
from functools import partial

from bakeoff.core.findings import Figure, Finding, FindingsFile, here_and_now
from bakeoff.core.parallel import each
from bakeoff.core.progress import progress
from bakeoff.core.sdk import Sdk
from bakeoff.lab.lab import LIVE_LIMITS
from bakeoff.probes import surveys
from bakeoff.probes.catalogue import Probe, select
from bakeoff.probes.runner import find, live_prompts

Cell = tuple[Probe, Sdk]


def live_notice(cells: Sequence[Cell]) -> str:
    runs = sum(live_prompts(probe, sdk) for probe, sdk in cells)
    return (
        f"Live probing makes at most {runs} paid runs. Each is stopped after {LIVE_LIMITS.turns} turns, "
        f"{LIVE_LIMITS.seconds:g} s or, where the SDK's events can be priced, ${LIVE_LIMITS.usd:.2f}: "
        f"a cap of about ${runs * LIVE_LIMITS.usd:.2f}."
    )


def abilities(sdk: Sdk) -> tuple[object, ...]:
    """What this machine has or lacks that can leave a cell unknown."""
    return sdk.sandbox_missing(), sdk.sandbox_broken(), shutil.which("node")


def run_suite(cells: Sequence[Cell], live: bool, jobs: int, keep: Callable[[FindingsFile], object]) -> FindingsFile:
    """A dimension's figures are measured when all of its probes are asked for. `keep` gets all that finishes."""
    if live:
        print(live_notice(cells), flush=True)
    work: list[Callable[[], Finding | list[Figure]]] = [partial(find, probe, sdk, live) for probe, sdk in cells]
    for dimension, measurements in surveys.SURVEYS.items():
        for sdk in dict.fromkeys(sdk for _, sdk in cells):
            if all((probe, sdk) in cells for probe in select(f"{dimension}.")):
                # First, because they take longest.
                work[:0] = [partial(surveys.measure, one, sdk) for one in measurements if surveys.applies(one, sdk)]
    finished: list[Finding | list[Figure]] = []

    def arrived(result: Finding | list[Figure]) -> None:
        finished.append(result)
        advance()
        if isinstance(result, Finding) and result.evidence == "live":
            # It was paid for, so it has to outlast a kill too.
            keep(_as_file([result]))

    try:
        with progress("probing", "cell", len(work)) as advance:
            # Probes spend part of their time waiting, so one more than the cores keeps them busy.
            finished = each(lambda task: task(), work, jobs + 1, arrived)
    finally:
        if finished:
            keep(_as_file(finished))
    return _as_file(finished)


def _as_file(results: Sequence[Finding | list[Figure]]) -> FindingsFile:
    return FindingsFile(
        **here_and_now(),
        findings=[result for result in results if isinstance(result, Finding)],
        figures=[figure for result in results if isinstance(result, list) for figure in result],
    )
