"""What a score would be without its retries."""

from bakeoff.analysis.agreement import Entrant
from bakeoff.core.record import Record


def first_attempts(entrant: Entrant) -> list[str]:
    """A line for the reader, if any run was retried."""
    if not (retried := sum(bool(run.earlier_attempts) for run in entrant.runs)):
        return []
    first = Entrant(entrant.name, list(map(_as_it_first_ended, entrant.runs)))
    score = f" On first attempts it agrees on {first.agreement:.0%}, and now on {entrant.agreement:.0%}."
    return [f"{entrant.name}: {retried} of {len(entrant.runs)} runs were retried.{score if first.by_case else ''}"]


def _as_it_first_ended(run: Record) -> Record:
    if not run.earlier_attempts:
        return run
    return run.model_copy(update={"status": run.earlier_attempts[0], "score": None if run.score is None else 0.0})
