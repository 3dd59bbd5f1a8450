"""Run a set of probes on a set of SDKs."""

from collections.abc import Callable, Sequence

from bakeoff.core.cost import token_cap
from bakeoff.core.findings import Figure, Finding, FindingsFile, here_and_now
from bakeoff.core.parallel import each
from bakeoff.core.progress import progress
from bakeoff.core.sdk import Sdk
from bakeoff.lab.lab import LIVE_LIMITS
from bakeoff.probes import surveys
from bakeoff.probes.catalogue import Probe, select
from bakeoff.probes.runner import live_prompts

Cell = tuple[Probe, Sdk]


def live_notice(cells: Sequence[Cell]) -> str:
    runs = sum(live_prompts(probe, sdk) for probe, sdk in cells)
    return (
        f"Live probing makes at most {runs} paid runs. Each is stopped after {LIVE_LIMITS.turns} turns, "
        f"{LIVE_LIMITS.seconds:g} s or ${LIVE_LIMITS.usd:.2f}: a cap of about ${runs * LIVE_LIMITS.usd:.2f}. "
        f"A run that can't be priced is held to {token_cap(LIVE_LIMITS.usd):,.0f} tokens."
    )


def surveys_of(cells: Sequence[Cell]) -> list[tuple[surveys.Survey, Sdk]]:
    """A dimension's figures are measured when all of its probes are asked for."""
    return [
        (survey, sdk)
        for dimension, measurements in surveys.SURVEYS.items()
        for sdk in dict.fromkeys(sdk for _, sdk in cells)
        if all((probe, sdk) in cells for probe in select(f"{dimension}."))
        for survey in measurements
        if surveys.applies(survey, sdk)
    ]


def run_suite(
    work: Sequence[Callable[[], Finding | list[Figure]]], at_once: int, keep: Callable[[FindingsFile], object]
) -> FindingsFile:
    """`keep` gets all that finishes."""
    if not work:
        return _as_file([])
    finished: list[Finding | list[Figure]] = []

    def arrived(result: Finding | list[Figure]) -> None:
        finished.append(result)
        advance()
        if isinstance(result, Finding) and result.evidence == "live":
            # It was paid for, so it has to outlast a kill too.
            keep(_as_file([result]))

    try:
        with progress("probing", "cell", len(work)) as advance:
            finished = each(lambda task: task(), work, at_once, arrived)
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
