"""From must-haves and findings to a decision. There are no weights, and no winner without evidence."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from markupsafe import Markup
from pydantic import BaseModel

from bakeoff.core.errors import InputError
from bakeoff.core.findings import Finding, FindingsFile
from bakeoff.core.inert import fenced, inline, printable
from bakeoff.core.parameters import words
from bakeoff.core.presets import presets
from bakeoff.core.stored import FORMAT
from bakeoff.probes import catalogue
from bakeoff.report.html import Table, View, in_order, part, title

DEFAULT_PRESET = "untrusted-ci"
#: What an SDK gives that a trigger does not, and the must-haves that imply it.
NEEDS = {
    "branching": ("branching on the verdict", ()),
    "in-process-tools": ("in-process tools", ("tools.in-process",)),
    "per-call-decisions": (
        "per-call decisions",
        ("permissions.code-sees-every-call", "permissions.crashed-hook-blocks"),
    ),
    "live-progress": ("live progress", ("streaming.text-deltas", "streaming.command-output")),
    "several-agents": ("several agents", ()),
}


class Choice(BaseModel):
    """decision.json: what the reader asked for. The decision itself is always worked out again from the findings."""

    format: int = FORMAT
    title: str
    must_haves: list[str]
    needs: list[str] = []

    @classmethod
    def of(cls, must_haves: str | Iterable[str] | None, needs: str | Iterable[str] | None = None) -> "Choice":
        """`must_haves` are names of presets, probe ids, or both."""
        names, wanted = [name.lower() for name in words(must_haves)], [need.lower() for need in words(needs)]
        if not names:
            raise InputError(f"Name at least one must-have: a probe id, or one of {', '.join(presets())}.")
        if unknown := [need for need in wanted if need not in NEEDS]:
            raise InputError(f"Unknown need {unknown[0]!r}: choose from {', '.join(NEEDS)}.")
        ids: list[str] = []
        for name in names:
            try:
                ids += presets()[name]["must_haves"] if name in presets() else [p.id for p in catalogue.select(name)]
            except InputError as error:
                raise InputError(f"{error} The presets are {', '.join(presets())}.") from None
        ids = list(dict.fromkeys(ids))
        same = (preset["title"] for preset in presets().values() if set(preset["must_haves"]) == set(ids))
        return cls(title=next(same, "Your own must-haves"), must_haves=ids, needs=wanted)


@dataclass
class Need:
    name: str
    how: str
    finding: Finding | None

    @property
    def basis(self) -> str:
        if self.finding is None:
            return "not probed"
        if self.finding.outcome == "unknown":
            return "unknown"
        return "client only" if self.finding.partial else self.finding.evidence


@dataclass
class Standing:
    sdk: str
    version: str
    fails: list[Need] = field(default_factory=list)
    unproven: list[Need] = field(default_factory=list)
    with_setup: list[Need] = field(default_factory=list)
    holds: list[Need] = field(default_factory=list)

    def add(self, id: str, finding: Finding | None) -> None:
        name = id.partition(".")[2].replace("-", " ")
        if finding is None or finding.outcome == "unknown":
            self.unproven.append(Need(name, "unknown" if finding else "not probed", finding))
        elif finding.outcome == "no" and not finding.partial:
            self.fails.append(Need(name, finding.grade, finding))
        elif finding.evidence not in ("live", "observed") or finding.partial:
            # A vendor's word can rule its own SDK out, but only a run can rule it in.
            how = "seen only against a stand-in" if finding.partial else f"{finding.evidence} only"
            self.unproven.append(Need(name, f"{finding.outcome}, {how}", finding))
        elif finding.outcome == "with-setup":
            self.with_setup.append(Need(name, finding.trials[-1].label if finding.trials else "", finding))
        else:
            self.holds.append(Need(name, finding.trials[0].label if finding.trials else "", finding))

    @property
    def verdict(self) -> str:
        if self.fails or self.unproven:
            return "fails" if self.fails else "unproven"
        return "qualifies with this set-up" if self.with_setup else "qualifies"

    @property
    def groups(self) -> list[tuple[str, list[Need]]]:
        headings = ("Fails on these", "Unproven on these", "Holds with this set-up", "Holds the obvious way")
        return list(zip(headings, (self.fails, self.unproven, self.with_setup, self.holds), strict=True))

    @property
    def grades(self) -> str:
        """What the verdict rests on. An undecided cell is no evidence of any grade."""
        counts = Counter(need.basis for _, needs in self.groups for need in needs)
        return ", ".join(f"{count} {basis}" for basis, count in counts.most_common())


@dataclass(repr=False)
class Decision(View):
    choice: Choice
    file: FindingsFile
    small_print = (
        "Each must-have was probed alone, so try the set-ups together before you rely on them. "
        "This compares harnesses, and says nothing about how good a vendor's model is."
    )

    @cached_property
    def standings(self) -> list[Standing]:
        cells = {(finding.probe, finding.sdk): finding for finding in self.file.findings}
        standings = []
        for sdk in in_order(sdk for _, sdk in cells):
            mine = [cells.get((id, sdk)) for id in self.choice.must_haves]
            versions = {f.sdk_version for f in mine if f} or {f.sdk_version for f in cells.values() if f.sdk == sdk}
            standings.append(Standing(sdk, " and ".join(sorted(versions))))
            for id, finding in zip(self.choice.must_haves, mine, strict=True):
                standings[-1].add(id, finding)
        return standings

    @property
    def headline(self) -> str:
        sentences = []
        for verdict, one, many in (
            ("qualifies", "qualifies", "qualify"),
            ("qualifies with this set-up", "qualifies with the set-up shown", "qualify with the set-ups shown"),
            ("unproven", "is unproven", "are unproven"),
            ("fails", "fails", "fail"),
        ):
            if names := [title(standing.sdk) for standing in self.standings if standing.verdict == verdict]:
                sentences.append(f"{_listed(names)} {one if len(names) == 1 else many}.")
        if not any(standing.verdict.startswith("qualifies") for standing in self.standings):
            sentences.insert(0, "No SDK is shown to meet every must-have.")
        return " ".join(sentences)

    @property
    def trigger(self) -> str:
        wanted = [
            text
            for name, (text, implied_by) in NEEDS.items()
            if name in self.choice.needs or set(implied_by) & set(self.choice.must_haves)
        ]
        trigger = (
            "A trigger (claude -p, codex exec, a vendor's GitHub Action) "
            "suits one prompt with one result, typed or not."
        )
        if wanted:
            return f"No. {trigger} You need {_listed(wanted)}, which is what an SDK is for."
        return (
            f"Probably. {trigger} You named nothing that an SDK pays for: "
            f"{_listed([text for text, _ in NEEDS.values()], 'or')}. The probes ran the SDKs, not the triggers."
        )

    def html(self) -> Markup:
        return part("decision", self)

    def markdown(self) -> str:
        """A decision record to commit beside a design."""
        lines = [
            f"# Agent SDK decision: {self.choice.title}",
            "",
            f"Date: {self.file.date}. System: {self.file.system}.",
        ]
        lines += ["", "## Is a trigger enough?", "", self.trigger, "", "## Decision", "", self.headline]
        for standing in self.standings:
            lines += ["", f"## {title(standing.sdk)} {standing.version}: {standing.verdict}"]
            for heading, needs in ((heading, needs) for heading, needs in standing.groups if needs):
                lines += ["", f"### {heading}", ""]
                for need in needs:
                    lines += _record_entry(need)
        return "\n".join([*lines, "", "## Limits", "", self.small_print, ""])


def _record_entry(need: Need) -> list[str]:
    finding = need.finding
    if finding is None:
        return [f"- {need.name}: not probed."]
    # The source is an address from our own data, so it stays a link. The detail can quote an agent.
    source = f" Source: {printable(finding.source).replace('<', '&lt;')}" if finding.source else ""
    detail = inline(finding.detail) + source
    entry = [f"- `{finding.probe}`: **{finding.outcome}** ({finding.grade}). {detail}"]
    if finding.outcome == "with-setup" and finding.trials:
        entry += ["", *(f"  {line}" for line in fenced(finding.trials[-1].options, "python").split("\n")), ""]
    return entry


def _listed(items: list[str], word: str = "and") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else items[0]


def preset_table(file: FindingsFile) -> Table:
    decisions = {name: Decision(Choice.of(name), file) for name in presets()}
    rows = [
        [
            Markup('{}<br><code class="soft">{}</code>').format(decision.choice.title, name),
            *(
                part("chip", s.verdict) + Markup(' <span class="grade">{}</span>').format(s.grades)
                for s in decision.standings
            ),
        ]
        for name, decision in decisions.items()
    ]
    return Table("", ["Preset", *(title(sdk) for sdk in in_order(f.sdk for f in file.findings))], rows)
