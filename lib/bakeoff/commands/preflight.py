"""Check the shipped notebooks' parameters up front, so that one's bad input is not found after another has spent."""

from collections.abc import Callable, Mapping
from typing import Any

from bakeoff.analysis import drift
from bakeoff.analysis.bill import Workload
from bakeoff.analysis.decision import Choice
from bakeoff.cases.choose import choose_cases
from bakeoff.commands import terminal
from bakeoff.core import contender
from bakeoff.core.cost import read_prices
from bakeoff.core.parallel import jobs_from
from bakeoff.core.parameters import count, flag, number
from bakeoff.sweeps.sweep import MOST_REPEATS
from bakeoff.triage.request import TriageRequest, read_settings

Values = Mapping[str, Any]


def check(notebook: str, values: Values) -> None:
    """A reader's copy may lack any of the parameters, or have others."""
    if notebook in _CHECKS:
        _CHECKS[notebook](values)


def _some(values: Values, *names: str) -> dict[str, Any]:
    return {name: values[name] for name in names if name in values}


def _decision(values: Values) -> None:
    if "must_haves" in values:
        Choice.of(values["must_haves"], values.get("needs"), values.get("nice_to_haves"))


def _triage(values: Values) -> None:
    flag("fail_on_gates", values.get("fail_on_gates"))
    options = _some(
        values, "case", "repo", "log", "test_command", "commit", "setup_command", "audit", "fix", "timeout", "model"
    ) | _some(values, "prompt", "no_sandbox", "allow_path")
    TriageRequest.of(contender.for_triage(values.get("sdks")), values.get("live", False), **options)


def _cost(values: Values) -> None:
    read_prices(values.get("prices"))
    Workload.checked(**_some(values, "runs_per_day", "cache_hit_rate", "requests_per_run"))


def _sweep(values: Values) -> None:
    _, skipped = choose_cases(values.get("cases"))
    terminal.say(skipped)
    count("repeats", values.get("repeats", 1), MOST_REPEATS)
    jobs_from(values.get("jobs"))
    flag("fail_on_gates", values.get("fail_on_gates"))
    flag("spread", values.get("spread"))
    read_settings(False, **_some(values, "audit", "prompt", "task", "no_sandbox"))
    if values.get("budget_usd") is not None:
        number("budget_usd", values["budget_usd"], above=0)


def _versions(values: Values) -> None:
    for source in filter(None, _some(values, "old", "new").values()):
        drift.load(source)


_CHECKS: dict[str, Callable[[Values], None]] = {
    "00_decision": _decision,
    "01_triage": _triage,
    "06_cost": _cost,
    "07_golden_set": _sweep,
    "08_versions": _versions,
}
