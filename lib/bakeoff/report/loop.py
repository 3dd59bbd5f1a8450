"""Whether an agent loop is enough, in words and beside the harnesses."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from markupsafe import Markup

from bakeoff.analysis.loop import CONFINES, LOOP, Item, Remainder
from bakeoff.analysis.order import in_order
from bakeoff.core.findings import Finding, FindingsFile
from bakeoff.core.phrases import listed
from bakeoff.core.presets import presets
from bakeoff.report.html import Table, View, part, prose, title

if TYPE_CHECKING:
    import pandas as pd

_NOR_A_HARNESS = " Nor is any harness compared here shown to be enough."


def left_to_you(item: Item) -> str:
    finding = item.finding
    match item.left:
        case "nothing":
            return "Nothing"
        case "set-up":
            return f"Set-up: {finding.trials[-1].label}" if finding and finding.trials else "Set-up"
        case "sandbox":
            return "To bring: a sandbox"
        case "all":
            return "To build"
    return "Does not arise, which is not a yes" if finding and finding.outcome == "not-applicable" else "Not shown"


@dataclass
class LoopAnswer:
    """For a decision."""

    remainder: Remainder
    #: Harnesses were compared, and none qualifies.
    no_harness_either: bool = False

    @property
    def text(self) -> str:
        rest = self.remainder
        if not rest.version:
            return f"Not shown: there are no findings for a loop. `bakeoff probe --sdks {LOOP}` makes some."
        answer = "Not by itself." if rest.having("sandbox", "all") else "Not shown."
        answer = "Yes, for these must-haves." if rest.enough else answer + self.no_harness_either * _NOR_A_HARNESS
        return " ".join(
            filter(None, [answer, tally(rest, "must-have"), sandbox_caveat(rest), self._source, self._when])
        )

    @property
    def _when(self) -> str:
        rest = self.remainder
        if not rest.enough:
            met = [preset for preset in presets().values() if rest.meets(preset["must_haves"])]
            borrowed = any(rest.item(id).borrowed for preset in met for id in preset["must_haves"])
            titles = [f"“{preset['title']}”" for preset in met] or ["none"]
            shown = "the baseline shows it" if borrowed else "it is shown"
            return f"Of the presets, {shown} to be enough for {listed(titles)}."
        if rest.item(CONFINES).left == "nothing":
            return ""
        return (
            "It is not shown to confine a command, so that holds while your tools are your own functions, and none "
            "runs the model's commands or a stranger's code."
        )

    @property
    def _source(self) -> str:
        def dated(borrowed: bool) -> str:
            dates = sorted({i.finding.date for i in self.remainder.items if i.finding and i.borrowed == borrowed})
            return " to ".join(dict.fromkeys(dates[:1] + dates[-1:]))

        items = [item for item in self.remainder.items if item.finding]
        borrowed = sum(item.borrowed for item in items)
        own, shipped = "this folder's findings", f"the baseline of {dated(True)} that ships with bakeoff"
        if not borrowed:
            return f"The answers are from {own}." if items else ""
        if borrowed == len(items):
            return f"The loop was not run here: the answers are from {shipped}."
        return f"The answers are from {own} for {len(items) - borrowed}, and for {borrowed} from {shipped}."

    @property
    def rows(self) -> list[list[str]]:
        """A must-have, the loop's answer, and what is left."""
        return [
            [
                item.question,
                f"{item.finding.outcome} ({item.finding.grade}){', from the baseline' * item.borrowed}"
                if item.finding
                else "not probed",
                left_to_you(item),
            ]
            for item in self.remainder.items
        ]

    @property
    def table(self) -> Table:
        rows = zip(self.remainder.items, self.rows, strict=True)
        return Table("", self.columns, [[prose(asked), answer, _left(item)] for item, (asked, answer, _) in rows])

    @property
    def columns(self) -> list[str]:
        return ["Must-have", title(LOOP), "Left to you"]


def tally(rest: Remainder, noun: str) -> str:
    met, setup = len(rest.having("nothing", "set-up")), len(rest.having("set-up"))
    sandbox, others, unproven = (len(rest.having(left)) for left in ("sandbox", "all", "not shown"))
    count = len(rest.items)
    said = f"The {title(LOOP)} {rest.version}, an agent loop, is shown to meet {met} of {count} {noun}"
    sentences = [said + "s" * (count > 1) + (f", {setup} of them with set-up." if setup else ".")]
    building = [f"a sandbox, for {sandbox} {noun}{'s' * (sandbox > 1)}"] * bool(sandbox)
    building += [f"{others} {'other ' * bool(sandbox)}{noun}{'s' * (others > 1)}"] * bool(others)
    sentences += [f"Left to you: {', and '.join(building)}."] * bool(building)
    sentences += [f"For {unproven} there is no answer either way."] * bool(unproven)
    return " ".join(sentences)


def sandbox_caveat(rest: Remainder) -> str:
    """The vendor may offer a sandbox that was not run."""
    finding = rest.item(CONFINES).finding
    return finding.caveat or finding.detail if finding and rest.having("sandbox") else ""


@dataclass(repr=False)
class LeftToBuild(View):
    remainder: Remainder
    harnesses: FindingsFile
    #: The workbook is live, and these probes were not.
    stayed_offline: bool = False

    @property
    def table(self) -> Table:
        cells = {(finding.probe, finding.sdk): finding for finding in self.harnesses.findings}
        sdks = in_order(sdk for _, sdk in cells if sdk != LOOP)
        rows = [
            [
                prose(item.question),
                _left(item),
                *map(_chip, [item.finding, *(cells.get((item.probe, s)) for s in sdks)]),
            ]
            for item in self.remainder.items
        ]
        note = (
            "yes holds when written the obvious way, and with-setup in another. Observed was seen in the real SDK; "
            "documented was not run. Unknown is not a no. A sandbox that you would write yourself counts as left to "
            "build, even where a probe made it work."
        )
        return Table("", ["Question", "The loop leaves you", *map(title, [LOOP, *sdks])], rows, note)

    def html(self) -> Markup:
        notices = ["This notebook stays on the scripted model, even in live mode."] * self.stayed_offline
        lead = Markup('<p class="lead">{}</p>').format(tally(self.remainder, "need"))
        caveat = Markup("<p>{}</p>").format(prose(sandbox_caveat(self.remainder)))
        return part("notices", notices) + lead + caveat + self.table.html()

    def to_frame(self) -> "pd.DataFrame":
        frame = self.table.to_frame()
        frame[frame.columns[1]] = [left_to_you(item) for item in self.remainder.items]
        return frame


def _left(item: Item) -> Markup:
    said = Markup("<b>{}</b>" if item.left in ("sandbox", "all") else "{}").format(prose(left_to_you(item)))
    if item.finding is None:
        return said
    folded = Markup('<details><summary>{}</summary><p class="soft">{}</p></details>')
    return folded.format(said, prose(item.finding.detail))


def _chip(finding: Finding | None) -> Markup:
    if finding is None:
        return Markup("not probed")
    return Markup('<div class="stacked">{}</div>').format(part("chip", finding.outcome, finding.grade))
