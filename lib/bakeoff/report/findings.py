"""The matrix, and the ways into it."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from markupsafe import Markup

from bakeoff.analysis.bill import Workload
from bakeoff.analysis.fixes import Fix
from bakeoff.analysis.order import in_order
from bakeoff.core.cost import read_prices
from bakeoff.core.errors import InputError
from bakeoff.core.findings import Figure, Finding, FindingsFile
from bakeoff.core.inert import fenced, inline
from bakeoff.probes.catalogue import DIMENSIONS, catalogue
from bakeoff.report import bill, probe_plots
from bakeoff.report.html import Html, Table, View, cell_address, frame, link, part, prose, question, title
from bakeoff.report.invitation import invitation
from bakeoff.report.picture import Picture

if TYPE_CHECKING:
    import pandas as pd

_MEASURES = {
    "streaming.start-to-first-request": "Start to first request",
    "streaming.time-per-tool-call": "Time per tool call",
    "streaming.peak-memory": "Memory",
}


@dataclass(repr=False)
class Findings(View):
    file: FindingsFile
    #: Those of its findings that an earlier command found.
    reused: Sequence[Finding] = ()
    of_findings = ()

    @property
    def notices(self) -> list[str]:
        dates = sorted({finding.date for finding in self.reused})
        reuse = (
            f"{len(self.reused)} of these {len(self.file.findings)} findings are reused from {', '.join(dates)}, when "
            "the SDK, the code and this machine's abilities were the same. --fresh or fresh=True runs them again."
        )
        return [*self.file.errors(), *([reuse] if self.reused else [])]

    @property
    def sdks(self) -> list[str]:
        return in_order(finding.sdk for finding in self.file.findings)

    def grid(self) -> dict[str, dict[str, dict[str, Finding]]]:
        """Dimension, probe, SDK."""
        grid: dict[str, dict[str, dict[str, Finding]]] = {dimension: {} for dimension in DIMENSIONS}
        order = self.sdks
        for finding in self.file.findings:
            grid.setdefault(finding.probe.partition(".")[0], {}).setdefault(finding.probe, {})[finding.sdk] = finding
        return {
            dimension: {id: {sdk: cells[sdk] for sdk in order if sdk in cells} for id, cells in probes.items()}
            for dimension, probes in grid.items()
            if probes
        }

    def html(self, addressed: bool = False) -> Markup:
        mixed = [sdk for sdk in self.sdks if len({f.sdk_version for f in self.file.findings if f.sdk == sdk}) > 1]
        starters = self.file.by_starter.items()
        together = {starter: {(f.probe, f.sdk, f.sdk_version): f for f in found} for starter, found in starters}
        matrix = part("matrix", self.grid(), self.sdks, self._invitations(), mixed, addressed, together)
        return part("notices", self.notices) + matrix

    def at_a_glance(self) -> Markup:
        return part("at_a_glance", self.grid(), self.sdks)

    def markdown(self) -> str:
        invitations = self._invitations()
        lines = [
            "| Question | " + " | ".join(inline(title(sdk)) + " †" * (sdk in invitations) for sdk in self.sdks) + " |",
            "| --- " * (1 + len(self.sdks)) + "|",
        ]
        caveats: dict[str, int] = {}

        def cell(finding: Finding | None) -> str:
            if finding is None:
                return "not probed"
            note = f"<sup>{caveats.setdefault(finding.caveat, len(caveats) + 1)}</sup>" if finding.caveat else ""
            return f"{finding.outcome}{note} *({finding.grade})*"

        for id, cells in (entry for probes in self.grid().values() for entry in probes.items()):
            asked = inline(next(iter(cells.values())).question or id)
            lines.append("| " + " | ".join([asked, *(cell(cells.get(sdk)) for sdk in self.sdks)]) + " |")
        notes = [f"{number}. {inline(caveat)}" for caveat, number in caveats.items()]
        for sentence, command in invitations.values():
            lines += ["", f"† {inline(sentence)}", "", fenced(command, "sh")]
        return "\n".join([*lines, "", *notes]).rstrip() + "\n"

    def explain(self, *ids: str) -> Html:
        """Each SDK's code for these probes, side by side, with what happened."""
        found = {id: self._cells(id) for id in ids}
        if missing := [id for id, cells in found.items() if not cells]:
            raise InputError(f"{missing[0]} is not among these findings: probe it first.")
        return Html(Markup("").join(part("explained", cells) for cells in found.values())).of(ids)

    def experiment(self, id: str) -> Html:
        """The probe's own code: the one experiment that each SDK's set-ups are put through."""
        probe = catalogue().get(id)
        if probe is None or probe.function is None:
            raise InputError(f"{id} is not the id of a probe with an experiment: a row of the matrix shows its id.")
        return Html(Markup("<pre>{}</pre>").format(inspect.getsource(probe.function)))

    def traps(self, addressed: bool = False) -> Table:
        """Where the obvious way fails and another works."""
        rows = []
        for cells in (cells for probes in self.grid().values() for cells in probes.values()):
            for finding in cells.values():
                if fix := Fix.of(finding):
                    who = Markup('{} <span class="grade">{}</span>').format(finding.sdk, finding.grade)
                    what = Markup("<b>{}</b>: {}.").format(fix.trap.label, prose(fix.trap.seen))
                    how = part("folded_fix", fix)
                    asked = link(cell_address(finding), question(finding)) if addressed else question(finding)
                    asked = Markup('<div class="wide">{}</div>').format(asked)
                    caveat = Markup('<span class="soft">{}</span>').format(prose(finding.caveat))
                    rows.append([asked, who, what, how + caveat])
        return Table("", ["Question", "SDK", "The obvious way", "What works"], rows).of(())

    def to_frame(self) -> "pd.DataFrame":
        return frame([finding.model_dump(exclude={"trials", "unfinished", "ran"}) for finding in self.file.findings])

    def _invitations(self) -> dict[str, tuple[str, str]]:
        offers = {sdk: invitation([f for f in self.file.findings if f.sdk == sdk]) for sdk in self.sdks}
        return {sdk: offer for sdk, offer in offers.items() if offer}

    def _cells(self, *ids: str) -> list[Finding]:
        return [f for sdk in self.sdks for f in self.file.findings if f.probe in ids and f.sdk == sdk]

    def _figures(self, prefix: str) -> list[Figure]:
        figures = [figure for figure in self.file.figures if figure.name.startswith(prefix) and not figure.error]
        return [figure for sdk in self.sdks for figure in figures if figure.sdk == sdk]

    def plot_request_size(self) -> Picture:
        return probe_plots.request_size(self._figures("sessions.request-size"))

    def plot_tools(self) -> Picture:
        return probe_plots.tools_offered(self._cells("tools.allowlist", "tools.denylist", "tools.mcp-only"))

    def plot_layers(self) -> Picture:
        return probe_plots.layers(self._figures("permissions.layers"))

    def plot_timeline(self) -> Picture:
        return probe_plots.timeline(self._figures("streaming.timeline"))

    def plot_overhead(self) -> Picture:
        return probe_plots.overhead(self._figures("cost.overhead"))

    def plot_overshoot(self) -> Picture:
        return probe_plots.overshoot(self._cells("cost.cap-is-hard"))

    def footprint(self) -> Table:
        rows = []
        installed = {figure.sdk: _amount(figure) for figure in self._figures("streaming.install-size")}
        for sdk in self.sdks:
            setups: dict[str, dict[str, str]] = {}
            for name in _MEASURES:
                for figure in self._figures(name):
                    if figure.sdk == sdk:
                        setups.setdefault(figure.setup or "its sandbox on", {})[name] = _amount(figure)
            for setup, values in (setups or {"none": {}}).items():
                amounts = [*map(values.get, _MEASURES), installed.get(sdk)]
                rows.append([title(sdk), setup, *(amount or "not measured" for amount in amounts)])
        note = (
            "One run each, while other probes ran, so read the times as rough. The start is timed with the SDK "
            "already imported, and a tool call is the median of five trivial commands. Memory is the sum of RSS over "
            "the processes that the SDK starts. A sandbox slows each call, and not every SDK's defaults have one. "
            "A simulated runtime is never measured."
        )
        return Table("Footprint (observed)", ["SDK", "Set-up", *_MEASURES.values(), "Install size"], rows, note)

    def ledger(self, prices: object = None) -> Table:
        """Our four counts against what the server sent, and the SDK's dollars beside ours."""
        return bill.ledger(self._figures("cost.ledger"), read_prices(prices))

    def monthly_bill(self, prices: object = None, **workload: float | str) -> Table:
        """A month of triage on each SDK, projected from its measured overhead and this workload.

        It takes `runs_per_day`, `cache_hit_rate`, `requests_per_run`, `prompt_tokens`, `tokens_added_per_request`
        and `output_tokens_per_request`.
        """
        return bill.monthly(self.sdks, self._figures("cost."), read_prices(prices), Workload.checked(**workload))

    def cost_difference(self, prices: object = None, **workload: float | str) -> Table:
        """Where the gap between two SDKs' projected runs comes from, for a workload as in `monthly_bill`."""
        return bill.difference(self.sdks, self._figures("cost."), read_prices(prices), Workload.checked(**workload))


def _amount(figure: Figure) -> str:
    return f"{figure.value:g} {figure.unit}"
