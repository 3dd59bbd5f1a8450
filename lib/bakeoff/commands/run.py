from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from bakeoff import loading
from bakeoff.commands import execute, preflight, terminal
from bakeoff.core import contender
from bakeoff.core.errors import InputError
from bakeoff.core.parameters import flag, number
from bakeoff.core.results import ResultsFolder
from bakeoff.core.sdk import Sdk
from bakeoff.isolation.workspace import require_credentials
from bakeoff.report.dashboard import Dashboard
from bakeoff.report.findings import Findings
from bakeoff.report.page import write_report


def main(notebooks: list[str], sdks: str | None, live: bool, budget_usd: str | None, out: str, set: list[str]) -> int:
    chosen, results = execute.find(notebooks), ResultsFolder(out)
    parameters: dict[str, object] = dict(_assignment(text) for text in set)
    if budget_usd is not None:
        parameters["budget_usd"] = number("--budget-usd", budget_usd, above=0)
    for name in parameters:
        if name in ("live", "load", "out", "sdks"):
            raise InputError(f"Use --{name}, and not --set {name}.")
        if not any(name in notebook.parameters for notebook in chosen):
            raise InputError(f"None of these notebooks has a parameter {name!r}: see their first code cells.")
    # Always passed, so that a notebook saved with `live = True` starts no paid run unless --live says so.
    parameters |= {"live": flag("live", live), "out": out}
    if files := [str(path) for path in loading.loaded()]:
        parameters["load"] = files
        if unable := next((notebook for notebook in chosen if "load" not in notebook.parameters), None):
            raise InputError(f"{unable.path} has no parameter `load`: add `load = None`, and pass it to Workbook.")
    else:
        for notebook in chosen:
            loading.load((notebook.defaults or {}).get("load"))
    if sdks is not None:
        parameters["sdks"] = ",".join(one.name for one in contender.select(sdks))
    selected: dict[Sdk, None] = {}
    for notebook in chosen:
        values: dict[str, Any] = {**(notebook.defaults or {}), **parameters}
        contenders = contender.select(values.get("sdks"))
        selected |= dict.fromkeys(contender.sdks_of(contenders))
        if live:
            for one in contenders:
                # A probe does not use the contender's model.
                require_credentials([one.sdk], model=None if execute.probes_in([notebook]) else one.model)
            if "budget_usd" in notebook.parameters and values.get("budget_usd") is None:
                raise InputError("A live sweep needs a budget: give --budget-usd, or name only the other notebooks.")
        if notebook.defaults is not None:
            preflight.check(notebook.path.stem, {name: values[name] for name in notebook.parameters})
    if live:
        print(execute.live_notice(chosen, list(selected)), flush=True)

    with results.exclusively():
        results.findings()
        started = datetime.now(UTC)
        failures = execute.execute_all(chosen, parameters, results)
        if refused := next((failure for failure in failures if failure.bad_input), None):
            raise InputError(refused.message)
        ran_well = _summarise(results, started)
        terminal.say(f"{failure.notebook} failed: {failure.message}" for failure in failures)
        with suppress(InputError):
            print(f"\nReport: {write_report([results], results)}")
    return 0 if ran_well and not failures else 1


def _assignment(text: str) -> tuple[str, str]:
    """The value stays text, so a commit such as 0123456 arrives as it was typed."""
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, not {text!r}.")
    return name, value


def _summarise(results: ResultsFolder, started: datetime) -> bool:
    """Print what this run found, and say whether every run and probe in it went well."""
    records = list(results.records())
    single = [r for r in records if r.repeat is None and datetime.fromisoformat(r.started) >= started]
    if single:
        terminal.runs(sorted(single, key=lambda record: (record.case, record.parent or record.id, record.started)))

    def written(name: str) -> bool:
        return (results.path / name).exists() and (results.path / name).stat().st_mtime >= started.timestamp()

    swept = [record for record in records if record.repeat and record.role == "triage"] if written("runs.csv") else []
    if swept:
        dashboard = Dashboard(swept)
        summary = dashboard.summary()
        terminal.table(summary.columns, summary.rows)
        terminal.say(dashboard.notices)
    errors = []
    if written("findings.json"):
        findings = results.findings()
        terminal.outcome_counts(findings)
        terminal.say(errors := findings.errors())
        terminal.add_to_step_summary(Findings(findings).markdown())
    broken = [record for record in swept if record.status in ("harness-error", "provider-error")]
    terminal.say(
        f"{record.case} [{record.contender}]: {record.status}. {record.detail[:200]}" for record in broken[:10]
    )
    return not (errors or broken) and all(record.status == "accepted" for record in single)
