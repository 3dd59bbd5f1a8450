"""A decision in words: on a page, and as a record to commit."""

import textwrap
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from bakeoff.analysis.decision import NEEDS, Choice, Need, Standing, standings
from bakeoff.analysis.fixes import Fix
from bakeoff.analysis.order import in_order
from bakeoff.core.findings import FindingsFile
from bakeoff.core.inert import fenced, inline, printable
from bakeoff.core.presets import presets
from bakeoff.report.html import Table, View, part, title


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
        return standings(self.choice, self.file)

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
        trigger = "A trigger (a vendor's command line or GitHub Action) suits one prompt with one result, typed or not."
        if wanted := self.choice.reasons_for_an_sdk:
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
        fix = Fix.of(finding)
        cure = fix.cure if fix else finding.trials[-1]
        blocks = ["What changes from the obvious way:", fenced("\n".join(fix.diff), "diff")] if fix and fix.diff else []
        blocks += ["The whole file:" if cure.code else "The options:", fenced(cure.code or cure.options, "python")]
        for path, text in cure.given.items():
            blocks += [f"The probe first planted {inline(path)}:", fenced(text)]
        entry += ["", textwrap.indent("\n\n".join(blocks), "  "), ""]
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
