from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from bakeoff import loading
from bakeoff.analysis.decision import Choice, Standing
from bakeoff.check.prober import Prober, reuses_earlier_results
from bakeoff.commands import execute, preflight, run_summary, terminal
from bakeoff.commands.last_run import LastRun
from bakeoff.commands.notebooks import SourceNotebook, find, probes_in
from bakeoff.core import contender
from bakeoff.core.errors import InputError
from bakeoff.core.parameters import flag, number
from bakeoff.core.presets import asked_of_starter, wants_edits
from bakeoff.core.results import ResultsFolder
from bakeoff.core.sdk import Sdk
from bakeoff.isolation.workspace import require_credentials
from bakeoff.workbook import Workbook


def main(
    notebooks: list[str], sdks: str | None, live: bool, fresh: bool, budget_usd: str | None, out: str, set: list[str]
) -> int:
    chosen, results = find(notebooks), ResultsFolder(out)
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
        if live and notebook.may_spend:
            for one in contenders:
                # A probe does not use the contender's model.
                require_credentials([one.sdk], model=None if probes_in([notebook]) else one.model)
            if "budget_usd" in notebook.parameters and values.get("budget_usd") is None:
                raise InputError("A live sweep needs a budget: give --budget-usd, or name only the other notebooks.")
        if notebook.defaults is not None:
            preflight.check(notebook, {name: values[name] for name in notebook.parameters})
    paid = [notebook for notebook in chosen if notebook.may_spend]
    if live and paid:
        print(execute.live_notice(paid, list(selected)), flush=True)
    for free in (notebook for notebook in chosen if live and not notebook.may_spend):
        print(f"{free.path.stem} stays on the scripted model, even with --live, and costs nothing.", flush=True)

    last = LastRun.of(results, chosen, parameters, selected)
    with results.exclusively(), execute.as_one_batch(fresh):
        results.findings()
        if not notebooks and reuses_earlier_results() and (ended := last.same_since()):
            print(
                f"No notebook was run: they, their parameters, bakeoff, the SDKs and this folder are as they were on "
                f"{ended:%Y-%m-%d at %H:%M} UTC. Name a notebook to run it, or give --fresh."
            )
            run_summary.decision_and_report(results)
            return 0
        started = datetime.now(UTC)
        _decide_first(chosen, parameters, results)
        failures = execute.execute_all(chosen, parameters, results)
        if refused := next((failure for failure in failures if failure.bad_input), None):
            raise InputError(refused.message)
        ran_well = run_summary.summarise(results, started, probed=bool(probes_in(chosen))) and not failures
        terminal.say(f"{failure.notebook} failed: {failure.message}" for failure in failures)
        run_summary.decision_and_report(results)
        if ran_well:
            last.remember()
    return 0 if ran_well else 1


def _decide_first(
    notebooks: Sequence[SourceNotebook], parameters: Mapping[str, object], results: ResultsFolder
) -> None:
    """The notebooks reuse what this finds. Not when live, where a probe of the user's own would be paid for twice."""
    defaults = next((notebook.defaults for notebook in notebooks if notebook.calls("decide")), None)
    if defaults and "must_haves" in defaults and not parameters["live"]:
        values = {**defaults, **parameters}
        print("Deciding first.", flush=True)
        sdks = contender.sdks_of(contender.select(values.get("sdks")))
        choice = Choice.of(values["must_haves"], None, values.get("nice_to_haves"))
        # A second check of the same starter would follow all its branches again.
        has_presets = any(notebook.calls("presets") for notebook in notebooks)
        ids = [*choice.of_the_starter, *(asked_of_starter(wants_edits(choice.must_haves)) if has_presets else ())]
        for sdk in sdks:
            together, standing = Prober(sdks, False, results).check_starter(sdk, ids), Standing(sdk.name, sdk.version)
            for id in choice.must_haves:
                standing.add(id, None, together.get(id))
            if standing.qualifies:
                grades = f"{standing.grades}, with a scripted model"
                print(f"{sdk.title} qualifies: its starter meets every must-have ({grades}).", flush=True)
        book = Workbook(values.get("sdks"), out=results.path)
        book.decide(values["must_haves"], values.get("needs"), values.get("nice_to_haves"))
        run_summary.decision_and_report(results)
        print("The notebooks will add the rest to it.\n", flush=True)


def _assignment(text: str) -> tuple[str, str]:
    """The value stays text, so a commit such as 0123456 arrives as it was typed."""
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, not {text!r}.")
    return name, value
