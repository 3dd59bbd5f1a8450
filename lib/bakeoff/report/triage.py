"""One case's verdicts, side by side."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from markupsafe import Markup

from bakeoff.core.errors import InputError
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.report.bill import NOT_A_CHARGE
from bakeoff.report.export import flat
from bakeoff.report.html import Html, Table, View, colour, dollars, frame, part, run_title
from bakeoff.report.picture import Picture, label_rows
from bakeoff.report.transcript import Transcript, Transcripts

if TYPE_CHECKING:
    import pandas as pd

SCRIPTED = (
    "Offline: one rule-based script answered in every model's place, so these verdicts say nothing about any model."
)


@dataclass(repr=False)
class Triage(View):
    #: The triages, with their audits and fixes.
    records: list[Record]
    results: ResultsFolder
    notes: list[str] = field(default_factory=list)

    @property
    def runs(self) -> list[Record]:
        return [record for record in self.records if record.role == "triage"]

    def html(self, links: Mapping[str, Markup] | None = None) -> Markup:
        offline = [SCRIPTED] if any(run.evidence != "live" for run in self.runs) else []
        return part("verdicts", self.runs, [*offline, *self.notes], links or {})

    def transcript(self, sdk: str | None = None) -> Transcripts:
        """The log, each command and its output, the gates, our verification, the audit and the patch.

        `sdk` is an SDK's or a contender's name. Without it, every run is shown, folded.
        """
        runs = [run for run in self.runs if sdk in (None, run.sdk, run.contender)]
        if not runs:
            raise InputError(f"No run here is by {sdk!r}: choose from {', '.join(r.contender for r in self.runs)}.")
        return Transcripts([Transcript.of(run, self.results) for run in runs])

    def options(self) -> Html:
        return Html(part("passed_options", self.runs))

    def gates(self) -> Table:
        rows = []
        for name in dict.fromkeys(gate.name for run in self.runs for gate in run.gates):
            gates = [next((gate for gate in run.gates if gate.name == name), None) for run in self.runs]
            cells = [
                part("chip", run.outcome_of(g)) + f" {g.detail.removeprefix('unconfirmed: ')}" if g else "not reached"
                for run, g in zip(self.runs, gates, strict=True)
            ]
            rows.append([Markup("<b>{}</b>").format(name), *cells])
        return Table("", ["Gate", *(f"{run_title(run)} ({run.evidence})" for run in self.runs)], rows)

    def cost(self) -> Table:
        owners = {run.id: run.contender for run in self.runs}
        rows = [
            [
                record.contender,
                f"audit of {owners.get(record.parent or '')}" if record.role == "audit" else record.role,
                record.evidence,
                *([f"{count:,}" for _, count in record.usage] if record.usage else ["unknown"] * 4),
                "none given" if record.sdk_cost_usd is None else dollars(record.sdk_cost_usd, record.estimated),
                "no price" if record.table_cost_usd is None else dollars(record.table_cost_usd, record.estimated),
                dollars(record.cost_usd, record.estimated) + (f" ({record.cost_source})" if record.cost_source else ""),
            ]
            for record in self.records
        ]
        columns = ["SDK", "Run", "Evidence", "Input", "Cache read", "Cache write", "Output", "SDK's figure", "Ours"]
        estimated = "Offline, tokens are estimated from the size of the real requests, and nothing is spent. "
        note = estimated * any(record.estimated for record in self.records) + NOT_A_CHARGE
        return Table("", [*columns, "Recorded"], rows, note)

    def follow_up(self) -> Html:
        fixes = {record.parent: record for record in self.records if record.role == "fix"}
        return Html(part("follow_up", [(run, fixes.get(run.id)) for run in self.runs]))

    def timeline(self) -> Picture:
        picture = Picture("Tool calls in each triage, as each SDK's events report them")
        with picture.drawing(1.2 + 0.55 * len(self.runs)) as [axes]:
            for y, run in enumerate(self.runs):
                events = list(self.results.events(run.id))
                ends = {event.call_id: event.time for event in events if event.kind == "tool-result"}
                last = events[-1].time if events else 0
                axes.plot([0, last], [y, y], color=colour(run.sdk), linewidth=1)
                for call in (event for event in events if event.kind == "tool-call"):
                    length = max(ends.get(call.call_id, last) - call.time, last / 150)
                    axes.barh(y, length, 0.55, left=call.time, color=colour(run.sdk), edgecolor="white")
                    if length > last / 12:
                        word = "tests" if call.text == run.test_command else (call.text.split() or [""])[0][:8]
                        axes.text(call.time + length / 2, y, word, ha="center", va="center", color="white", size=9)
            label_rows(axes, [f"{run.contender} ({run.evidence})" for run in self.runs])
            axes.set(xlabel="seconds since the session opened; the runs share this machine", xlim=(0, None))
        return picture

    def to_frame(self) -> "pd.DataFrame":
        return frame([flat(record) for record in self.records])
