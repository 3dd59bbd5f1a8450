"""A sweep's results: how often each contender was right, and what that cost."""

import itertools
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from markupsafe import Markup

from bakeoff.analysis.agreement import Entrant, entrants, misses, pairs
from bakeoff.analysis.attempts import first_attempts
from bakeoff.cases.case import CATEGORIES
from bakeoff.core.errors import InputError
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.core.sdk import Sdk
from bakeoff.report.export import flat
from bakeoff.report.html import Table, View, colour, frame, part
from bakeoff.report.picture import DARK_INK, Picture, label_rows
from bakeoff.report.scores import scores
from bakeoff.report.transcript import MOST_AT_ONCE, Transcript, Transcripts

if TYPE_CHECKING:
    import pandas as pd

BASELINE = (
    "No-model baseline. Offline, one rule-based script answers through every SDK. Its score is what a live model has "
    "to beat; it is no vendor's accuracy, and it ranks no vendor."
)
OWN_BASELINE = (
    "No-model baseline. Offline, a script answers: for `fix` it undoes the commit that it bisects to, and for your own "
    "task it runs the baseline command, or gives a blank report. The score is no vendor's accuracy."
)
SPREAD = (
    "Each case went through one SDK, so they share a row. That is less work, not a speed-up: `bakeoff sweep`, or "
    "spread=False, runs every case through every SDK."
)
_MOST_ROWS = 60


class Dashboard(View):
    def __init__(
        self, records: Iterable[Record], notes: Iterable[str] = (), left: int = 0, results: ResultsFolder | None = None
    ) -> None:
        """`left` counts the runs that the budget or a provider did not allow."""
        self.records, self.notes, self.left = list(records), list(notes), left
        self.entrants, self._results = entrants(self.records), results
        self.notes += [line for entrant in self.entrants for line in first_attempts(entrant)]

    @property
    def notices(self) -> list[str]:
        offline = {entrant.runs[0].task is None for entrant in self.entrants if not entrant.live}
        baselines = (BASELINE if ours else OWN_BASELINE for ours in sorted(offline))
        return [*baselines, *(SPREAD for entrant in self.entrants if entrant.pooled), *self.notes, *self._left_out()]

    def _left_out(self) -> Iterator[str]:
        unscored = [record for record in self.records if record.points is None]
        if cases := {record.case for record in unscored if record.label.answer is None}:
            yield f"Cases with no label, which were run and are left out of the score: {len(cases)}."
        if faulty := [record for record in unscored if record.label.answer is not None]:
            why = f"The scorer failed ({faulty[0].scorer_error or 'see the run'})."
            yield f"{why} Runs left out of the score: {len(faulty)}. Correct it and sweep again, which repeats no run."

    def html(self) -> Markup:
        return part("notices", self.notices) + self.summary().html()

    def summary(self) -> Table:
        return scores(self.entrants)

    def paired(self) -> Table:
        rows = []
        for pair in pairs(self.entrants):
            if pair.better:
                reading = f"{pair.better.name} agrees more often"
            elif pair.ahead:
                reading = "can't tell yet: the lead rests on provider or harness errors, which --retry-failed redoes"
            else:
                reading = "can't tell yet" if pair.live else "can't tell yet: no model was run"
            test = pair.test
            rows.append(
                [pair.first.name, pair.second.name, test.cases, test.wins, test.losses, f"{test.p_value:.2g}", reading]
            )
        method = "An exact sign test on shared cases, at 5% over all the pairs with a live run (Bonferroni)."
        note = method if rows else "A paired comparison needs two contenders that ran the same labelled cases."
        return Table("", ["A", "B", "Shared cases", "A better", "B better", "p", "Reading"], rows, note)

    def failures(self) -> Table:
        # A gate that no run met would show a 0 that it did not earn.
        met = (f"rejected by {gate.name}" for record in self.records for gate in record.gates if gate.name != "limits")
        seen = (ending for entrant in self.entrants for ending in entrant.endings if ending.startswith("rejected"))
        reasons = [*dict.fromkeys([*met, *seen]), "limit", "no-report", "provider-error", "harness-error"]
        rows = [[entrant.name, *(entrant.endings[reason] for reason in reasons)] for entrant in self.entrants]
        return Table("", ["SDK", *reasons], rows)

    def misses(self) -> Table:
        missed = misses(self.entrants)
        rows = [
            [case, label, twist or "", *(_tally(answers.get(entrant.name)) for entrant in self.entrants)]
            for (case, label, twist), answers in itertools.islice(missed.items(), _MOST_ROWS)
        ]
        more = (
            f"The first {_MOST_ROWS} of {len(missed)} cases; runs.csv has them all." if len(missed) > _MOST_ROWS else ""
        )
        note = f"{more} To open a miss, call transcript(case)." if rows else ""
        return Table("", ["Case", "Label", "What makes it hard", *(e.name for e in self.entrants)], rows, note.strip())

    def transcript(self, run_id_or_case: str) -> Transcripts:
        """Open one run, or the runs of one case with its misses first."""
        runs = [record for record in self.records if run_id_or_case in (record.id, record.case)]
        if not (runs and self._results):
            raise InputError(f"No stored run or case is named {run_id_or_case!r}: see `misses()` or `to_frame()`.")
        runs.sort(key=lambda run: run.agrees)
        return Transcripts([Transcript.of(run, self._results) for run in runs[:MOST_AT_ONCE]], len(runs))

    def plot_agreement(self) -> Picture:
        picture = Picture(self._titled("Agreement with the labels, with 95% intervals"))
        if scored := [entrant for entrant in self.entrants if entrant.has_score]:
            with picture.drawing(1.2 + 0.4 * len(scored)) as [axes]:
                for y, entrant in enumerate(scored):
                    shade = _colour(entrant)
                    axes.plot([100 * end for end in entrant.interval], [y, y], color=shade, linewidth=2)
                    axes.plot(100 * entrant.agreement, y, "o", color=shade, markersize=8, clip_on=False)
                label_rows(axes, [entrant.name for entrant in scored])
                axes.set(xlim=(0, 100), xlabel="% of cases")
                axes.grid(axis="x")
        return picture

    def plot_confusion(self) -> Picture:
        picture = Picture(self._titled("Runs by label (rows) and verdict (columns)"))
        verdicts, shown = (*CATEGORIES, None), [entrant for entrant in self.entrants if entrant.confusion][:6]
        if shown:
            with picture.drawing(3.3, len(shown)) as panels:
                for axes, entrant in zip(panels, shown, strict=True):
                    counts = entrant.confusion
                    most = max(counts.values())
                    for (y, label), (x, verdict) in itertools.product(enumerate(CATEGORIES), enumerate(verdicts)):
                        count = counts[label, verdict]
                        shade = (_colour(entrant), 0.04 + 0.6 * count / most)
                        for fill in ("white", shade):
                            axes.barh(y, 0.94, 0.94, left=x - 0.47, color=fill)
                        axes.text(x, y, str(count), ha="center", va="center", color=DARK_INK)
                    label_rows(axes, list(CATEGORIES))
                    axes.set_xticks(range(5), [v or "no verdict" for v in verdicts], rotation=35, ha="right")
                    axes.set_title(textwrap.fill(entrant.name, 100 // len(shown)))
                    axes.spines[:].set_visible(False)
        return picture

    def _titled(self, text: str) -> str:
        return (
            text
            if any(entrant.live for entrant in self.entrants)
            else f"No-model baseline: {text[0].lower()}{text[1:]}"
        )

    def to_frame(self) -> "pd.DataFrame":
        return frame([flat(record) for record in self.records])


def _colour(entrant: Entrant) -> str:
    return Sdk.colour if entrant.pooled else colour(entrant.runs[0].sdk)


def _tally(answers: Counter[str] | None) -> str:
    return (
        ", ".join(f"{answer} ×{count}" if count > 1 else answer for answer, count in answers.items())
        if answers
        else "✓"
    )
