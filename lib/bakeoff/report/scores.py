"""A sweep's main table, with only the columns and the method that apply to its tasks."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from bakeoff.analysis.agreement import Entrant
from bakeoff.core.record import Record
from bakeoff.report.html import Table, dollars


def scores(entrants: Sequence[Entrant]) -> Table:
    runs = [run for entrant in entrants for run in entrant.runs]
    triaged, edited = not runs or any(run.task is None for run in runs), any(run.edit for run in runs)
    every: list[tuple[str, Callable[[Entrant], object], bool]] = [
        ("SDK", lambda entrant: entrant.name, True),
        ("Cases", lambda entrant: len(entrant.by_case), True),
        ("Runs", lambda entrant: len(entrant.runs), True),
        ("Agreement (95%)", _agreement, True),
        ("Right commit", _right_commits, triaged),
        ("Accepted", lambda entrant: entrant.count("accepted"), True),
        ("Confirmed", _confirmed, triaged),
        ("Suite passes", _suite_passes, edited),
        ("Harness errors", lambda entrant: entrant.count("harness-error"), True),
        (f"Cost per accepted {'verdict' if triaged else 'run'}", _cost_per_accepted, True),
        ("Median time", lambda entrant: f"{entrant.median_seconds:.1f} s", True),
    ]
    columns = {name: cell for name, cell, applies in every if applies}
    rows = [[cell(entrant) for cell in columns.values()] for entrant in entrants]
    return Table("", list(columns), rows, " ".join(_method(entrants, runs)))


def _method(entrants: Sequence[Entrant], runs: Sequence[Record]) -> Iterator[str]:
    tasks = {run.task for run in runs}
    if None in tasks:
        yield "A triage agrees if it passed every gate and its category is the label's."
        yield "Confirmed verdicts were borne out by our own runs of the tests; the other accepted ones are unconfirmed."
    if "fix" in tasks:
        yield "A fix agrees if its patch is accepted: the tests that failed were seen to run and pass."
    if tasks - {None, "fix"}:
        yield "On your own task, agreement is the mean of your scorer. An accepted run only passed our gates."
    if any(run.edit for run in runs):
        yield "Suite passes counts the tested patches with which the test command passed and no passing test was lost."
        yield "That is unknown if the runner names no test. A run that changed nothing has no patch."
    yield "Failed runs, harness errors included, stay in the denominator."
    if any(entrant.by_case and not entrant.has_score for entrant in entrants):
        yield "A score is unknown if a harness or a provider failed every run."
    yield "The interval counts each case once, however often it was repeated."
    sources = {r.case: r.label.source.partition(":")[0] for r in runs if r.label.source and r.points is not None}
    if counts := Counter(sources.values()).most_common(5):
        yield f"Where the labels came from: {', '.join(f'{source[:60]} ({n})' for source, n in counts)}."
    for entrant in (entrant for entrant in entrants if entrant.live):
        if models := dict.fromkeys(run.model_and_effort for run in entrant.runs if run.model):
            yield f"{entrant.name} ran {' and '.join(models)}."
    if any(run.label.golden for run in runs):
        yield "The golden cases are constructed and model-labelled."
    if not all(entrant.live for entrant in entrants):
        yield "Offline, rows differ only by their cases, or where a harness changes what the script sees."


def _agreement(entrant: Entrant) -> str:
    if not entrant.has_score:
        return "unknown" if entrant.by_case else "no labels"
    return "{:.0%} ({:.0%} to {:.0%})".format(entrant.agreement, *entrant.interval)


def _right_commits(entrant: Entrant) -> str:
    if not entrant.right_commits[1]:
        return "no labels"
    return "{} of {}".format(*entrant.right_commits) if entrant.has_score else "unknown"


def _confirmed(entrant: Entrant) -> int | str:
    if entrant.runs[0].task:
        return "no verdicts"
    return "not verified" if entrant.confirmed is None else entrant.confirmed


def _suite_passes(entrant: Entrant) -> str:
    edits = (run.edit for run in entrant.runs if run.edit)
    tested = [edit.suite_passes for edit in edits if edit.files and edit.output is not None]
    unknown = f" ({tested.count(None)} unknown)" if None in tested else ""
    return f"{tested.count(True)} of {len(tested)}{unknown}" if tested else "none tested"


def _cost_per_accepted(entrant: Entrant) -> str:
    if entrant.pooled:
        return "differs by SDK"
    if entrant.spent is None:
        return "cost unknown"
    if entrant.cost_per_accepted is None:
        return f"none accepted ({dollars(entrant.spent, not entrant.live)} spent)"
    each = dollars(entrant.cost_per_accepted, not entrant.live)
    return f"at least {each} ({entrant.unpriced} of unknown cost)" if entrant.unpriced else each
