"""Check the notebooks' parameters up front, so that one's bad input is not found after another has spent."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

from bakeoff.analysis import drift
from bakeoff.analysis.bill import Workload
from bakeoff.analysis.decision import Choice
from bakeoff.cases.choose import choose_cases
from bakeoff.commands import terminal
from bakeoff.commands.notebooks import SourceNotebook
from bakeoff.core import contender
from bakeoff.core.cost import read_prices
from bakeoff.core.options import SweepOptions, TriageOptions
from bakeoff.core.parallel import jobs_from
from bakeoff.core.parameters import count, flag, number
from bakeoff.sweeps.sweep import MOST_REPEATS
from bakeoff.triage.request import TriageRequest, read_settings

Values = Mapping[str, Any]


def check(notebook: SourceNotebook, values: Values) -> None:
    """By the methods that it calls. A reader's copy may lack any of the parameters, or have others."""
    flag("fail_on_gates", values.get("fail_on_gates"))
    for method, check_for in _CHECKS.items():
        if notebook.calls(method):
            check_for(values)


def _options(kind: Any, values: Values) -> dict[str, Any]:
    return _some(values, *(each.name for each in fields(kind)))


def _some(values: Values, *names: str) -> dict[str, Any]:
    return {name: values[name] for name in names if name in values}


def _decision(values: Values) -> None:
    if "must_haves" in values:
        Choice.of(values["must_haves"], values.get("needs"), values.get("nice_to_haves"))


def _triage(values: Values) -> None:
    options = _some(values, "case") | _options(TriageOptions, values)
    TriageRequest.of(contender.for_triage(values.get("sdks")), values.get("live", False), **options)


def _cost(values: Values) -> None:
    read_prices(values.get("prices"))
    Workload.checked(**_some(values, "runs_per_day", "cache_hit_rate", "requests_per_run"))


def _sweep(values: Values) -> None:
    settings = read_settings(False, given := SweepOptions(**_options(SweepOptions, values)))
    terminal.say(choose_cases(values.get("cases"), settings.assignment.columns)[1])
    count("repeats", given.repeats, MOST_REPEATS)
    jobs_from(given.jobs)
    flag("spread", given.spread)
    if given.budget_usd is not None:
        number("budget_usd", given.budget_usd, above=0)


def _versions(values: Values) -> None:
    for source in filter(None, _some(values, "old", "new").values()):
        drift.load(source)


_CHECKS: dict[str, Callable[[Values], None]] = {
    "decide": _decision,
    "triage": _triage,
    "assume": _cost,
    "monthly_bill": _cost,
    "sweep": _sweep,
    "diff": _versions,
}
