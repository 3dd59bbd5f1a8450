"""A sweep's results: how often each SDK was right, and what that cost."""

import itertools
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from markupsafe import Markup

from bakeoff.analysis.stats import Paired, wilson
from bakeoff.cases.case import CATEGORIES
from bakeoff.core.cost import total
from bakeoff.core.record import Record
from bakeoff.report.export import flat
from bakeoff.report.html import Table, View, colour, dollars, frame, in_order, part
from bakeoff.report.picture import INK, Picture, label_rows

if TYPE_CHECKING:
    import pandas as pd

BASELINE = (
    "No-model baseline. Offline, one rule-based script answers through every SDK. Its score is what a live model has "
    "to beat; it is no vendor's accuracy, and it ranks no vendor."
)
_MOST_ROWS = 60


@dataclass
class Entrant:
    """One SDK at one version, with one model and one prompt."""

    name: str
    runs: list[Record]

    @property
    def live(self) -> bool:
        return self.runs[0].evidence == "live"

    @cached_property
    def by_case(self) -> dict[str, float]:
        outcomes = defaultdict(list)
        for run in self.runs:
            outcomes[run.case_key or run.case].append(run.agrees)
        return {case: sum(agreed) / len(agreed) for case, agreed in outcomes.items()}

    @property
    def agreement(self) -> float:
        return statistics.fmean(self.by_case.values())

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.agreement, len(self.by_case))

    def count(self, status: str) -> int:
        return sum(run.status == status for run in self.runs)

    @property
    def confirmed(self) -> int | str:
        checked = [run.verification.result for run in self.runs if run.verification]
        return checked.count("confirmed") if checked else "not verified"

    @property
    def right_commit(self) -> str:
        known = [run for run in self.runs if run.label.suspect_commit]
        named = ((run, run.report["suspect_commit"].strip().lower()) for run in known if run.verdict)
        right = sum(len(commit) >= 4 and (run.label.suspect_commit or "").startswith(commit) for run, commit in named)
        return f"{right} of {len(known)}" if known else "no labels"

    @property
    def cost_per_accepted(self) -> str:
        """What all the runs cost, failed ones and audits included, over the verdicts that could be used."""
        priced = [run.verdict_cost_usd for run in self.runs if run.verdict_cost_usd is not None]
        spent, accepted = total(priced), self.count("accepted")
        if spent is None or not accepted:
            return "cost unknown" if spent is None else f"none accepted ({dollars(spent, not self.live)} spent)"
        unpriced = len(self.runs) - len(priced)
        each = dollars(spent / accepted, not self.live)
        return f"at least {each} ({unpriced} of unknown cost)" if unpriced else each


class Dashboard(View):
    def __init__(self, records: Iterable[Record], notes: Iterable[str] = (), left: int = 0) -> None:
        """`left` counts the runs that the budget did not allow."""
        self.records, self.notes, self.left = list(records), list(notes), left
        # Not by `model`, which a run that failed early lacks, and which `task_key` covers.
        groups = defaultdict(list)
        for record in self.records:
            groups[record.sdk, record.evidence, record.sdk_version, record.task_key].append(record)
        alike = Counter(key[:2] for key in groups)
        order = in_order(key[0] for key in groups)
        self.entrants = []
        for (sdk, evidence, version, task), runs in sorted(groups.items(), key=lambda item: order.index(item[0][0])):
            model = next((run.model for run in runs if run.model), "")
            name = f"{sdk} {version} {model} #{task[:4]}" if alike[sdk, evidence] > 1 else sdk
            self.entrants.append(Entrant(f"{name} ({evidence})", runs))

    @property
    def notices(self) -> list[str]:
        return self.notes if all(entrant.live for entrant in self.entrants) else [BASELINE, *self.notes]

    def html(self) -> Markup:
        return part("notices", self.notices) + self.summary().html()

    def summary(self) -> Table:
        rows = [
            [
                entrant.name,
                len(entrant.by_case),
                len(entrant.runs),
                "{:.0%} ({:.0%} to {:.0%})".format(entrant.agreement, *entrant.interval),
                entrant.right_commit,
                entrant.count("accepted"),
                entrant.confirmed,
                entrant.count("harness-error"),
                entrant.cost_per_accepted,
                f"{statistics.median(run.seconds for run in entrant.runs):.1f} s",
            ]
            for entrant in self.entrants
        ]
        columns = ["SDK", "Cases", "Runs", "Agreement (95%)", "Right commit", "Accepted", "Confirmed", "Harness errors"]
        note = (
            "A run agrees if it passed every gate and its category is the label's. Failed runs, harness errors "
            "included, stay in the denominator. The interval counts each case once, however often it was repeated. "
            "Confirmed verdicts were borne out by our own runs of the tests; the other accepted ones are unconfirmed."
        )
        if any(record.label.golden for record in self.records):
            note += " The golden cases are constructed and model-labelled."
        if not all(entrant.live for entrant in self.entrants):
            note += " Offline, rows differ only where a harness changes what the script sees, as a sandbox can."
        return Table("", [*columns, "Cost per accepted verdict", "Median time"], rows, note)

    def paired(self) -> Table:
        pairs = list(itertools.combinations(self.entrants, 2))
        rows = []
        tested = sum(first.live or second.live for first, second in pairs)
        for first, second in pairs:
            result = Paired.of(first.by_case, second.by_case)
            if not (first.live or second.live):
                reading = "can't tell yet: no model was run"
            elif result.p_value * tested < 0.05:
                reading = f"{(first if result.wins > result.losses else second).name} agrees more often"
            else:
                reading = "can't tell yet"
            rows.append(
                [first.name, second.name, result.cases, result.wins, result.losses, f"{result.p_value:.2g}", reading]
            )
        note = "An exact sign test on shared cases, at 5% over all the pairs with a live run (Bonferroni)."
        return Table("", ["A", "B", "Shared cases", "A better", "B better", "p", "Reading"], rows, note)

    def failures(self) -> Table:
        def reason(run: Record) -> str:
            gate = next((gate.name for gate in run.gates if not gate.passed), "")
            return f"rejected by {gate}" if run.status == "rejected" else run.status

        counts = [Counter(map(reason, entrant.runs)) for entrant in self.entrants]
        gates = [f"rejected by {gate}" for gate in ("schema", "side-effects", "evidence", "verified", "audit")]
        reasons = [*gates, "limit", "no-report", "provider-error", "harness-error"]
        rows = [
            [entrant.name, *(count[r] for r in reasons)] for entrant, count in zip(self.entrants, counts, strict=True)
        ]
        return Table("", ["SDK", *reasons], rows)

    def misses(self) -> Table:
        missed: dict[tuple[str, str | None, str | None], dict[str, Counter[str]]] = {}
        for entrant in self.entrants:
            for run in (run for run in entrant.runs if not run.agrees):
                answers = missed.setdefault((run.case, run.label.category, run.label.twist), {})
                answers.setdefault(entrant.name, Counter())[run.verdict or run.status] += 1
        rows = [
            [case, label, twist or "", *(_tally(answers.get(entrant.name)) for entrant in self.entrants)]
            for (case, label, twist), answers in itertools.islice(missed.items(), _MOST_ROWS)
        ]
        more = (
            f"The first {_MOST_ROWS} of {len(missed)} cases; runs.csv has them all." if len(missed) > _MOST_ROWS else ""
        )
        return Table("", ["Case", "Label", "What makes it hard", *(e.name for e in self.entrants)], rows, more)

    def plot_agreement(self) -> Picture:
        picture = Picture(self._titled("Agreement with the labels, with 95% intervals"))
        if self.entrants:
            with picture.drawing(1.2 + 0.4 * len(self.entrants)) as [axes]:
                for y, entrant in enumerate(self.entrants):
                    shade = colour(entrant.runs[0].sdk)
                    axes.plot([100 * end for end in entrant.interval], [y, y], color=shade, linewidth=2)
                    axes.plot(100 * entrant.agreement, y, "o", color=shade, markersize=8, clip_on=False)
                label_rows(axes, [entrant.name for entrant in self.entrants])
                axes.set(xlim=(0, 100), xlabel="% of cases")
                axes.grid(axis="x")
        return picture

    def plot_confusion(self) -> Picture:
        picture = Picture(self._titled("Runs by label (rows) and verdict (columns)"))
        verdicts, shown = (*CATEGORIES, None), self.entrants[:6]
        if shown:
            with picture.drawing(3.3, len(shown)) as panels:
                for axes, entrant in zip(panels, shown, strict=True):
                    counts = Counter((run.label.category, run.verdict) for run in entrant.runs)
                    most = max(counts.values())
                    for (y, label), (x, verdict) in itertools.product(enumerate(CATEGORIES), enumerate(verdicts)):
                        count = counts[label, verdict]
                        shade = (colour(entrant.runs[0].sdk), 0.04 + 0.6 * count / most)
                        axes.barh(y, 0.94, 0.94, left=x - 0.47, color=shade)
                        axes.text(x, y, str(count), ha="center", va="center", color=INK)
                    label_rows(axes, list(CATEGORIES))
                    axes.set_xticks(range(5), [v or "no verdict" for v in verdicts], rotation=35, ha="right")
                    axes.set_title(entrant.name)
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


def _tally(answers: Counter[str] | None) -> str:
    return (
        ", ".join(f"{answer} ×{count}" if count > 1 else answer for answer, count in answers.items())
        if answers
        else "✓"
    )
