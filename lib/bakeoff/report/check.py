"""The check of a whole program, as a page, as JUnit and as SARIF."""

import json
import shlex
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from markupsafe import Markup

from bakeoff.core.checked import Checked, Hole
from bakeoff.core.findings import Finding
from bakeoff.core.phrases import counted
from bakeoff.core.stored import write_atomically
from bakeoff.engine.trace import Question
from bakeoff.isolation.redact import Redactor
from bakeoff.probes.catalogue import catalogue
from bakeoff.report.html import View, frame, style, templates
from bakeoff.report.junit import Entry, write_junit
from bakeoff.report.sarif import as_sarif

if TYPE_CHECKING:
    import pandas as pd

_AS_JUNIT: dict[str, Literal["passed", "failure"]] = {"yes": "passed", "no": "failure"}


@dataclass(repr=False)
class Check(View):
    checked: Checked

    @property
    def passed(self) -> bool:
        return self.checked.passed

    @property
    def findings(self) -> list[Finding]:
        return self.checked.findings

    @property
    def headline(self) -> str:
        if problem := self.checked.problem:
            return f"Nothing passes: {problem}."
        counts = Counter(finding.outcome for finding in self.checked.failing)
        rest = [(len(self.checked.accepted), "You accept {}."), (counts["no"], "It fails {}.")]
        rest.append((counts["unknown"], "{} could not be decided."))
        yes = sum(finding.outcome == "yes" for finding in self.findings)
        met = f"The program meets {yes} of {len(self.findings)} must-haves."
        return " ".join([met, *(sentence.format(count) for count, sentence in rest if count)])

    @property
    def open_holes(self) -> list[Hole]:
        return [hole for hole in self.checked.holes if set(hole.probes) - self.checked.accepted.keys()]

    @property
    def undecided(self) -> dict[str, list[str]]:
        """The must-haves that are unknown, by the reason, unless that is in the headline."""
        found: dict[str, list[str]] = {}
        for finding in self.checked.failing:
            if finding.outcome == "unknown" and not self.checked.problem:
                found.setdefault(finding.detail, []).append(finding.probe)
        return found

    @property
    def notes(self) -> list[str]:
        """What the team's own file has changed about the result."""
        return [
            *(f"Accepted: {id}. {reason}" for id, reason in self.checked.accepted.items()),
            *(f"Trusted, and so not tried: the tool `{name}`. {why}" for name, why in self.checked.trusted.items()),
            *(f"The entry [{entry}] no longer applies: remove it." for entry in self.checked.stale),
        ]

    @property
    def lacks(self) -> list[str]:
        asked = {finding.probe for finding in self.findings}
        left = sum(isinstance(probe.experiment, Question) and id not in asked for id, probe in catalogue().items())
        said = f"A check can answer {counted(left, 'more question')}, which `bakeoff questions` lists."
        return [f"{said} Ask them with `--must-haves`."] if left else []

    def html(self) -> Markup:
        return Markup(
            templates().get_template("check.html").render(check=self, command=shlex.join(self.checked.command))
        )

    def to_frame(self) -> "pd.DataFrame":
        return frame(
            [finding.model_dump(include={"probe", "outcome", "evidence", "detail"}) for finding in self.findings]
        )

    def write(self, folder: Path, junit: Path | None, sarif: Path | None) -> None:
        redactor = Redactor({"<folder>": str(Path.cwd())})
        write_atomically(folder / "check.json", redactor.model(self.checked).model_dump_json(indent=1) + "\n")
        page = (
            templates()
            .get_template("alone.html")
            .render(title="A check of your program", style=style(), body=self.html())
        )
        write_atomically(folder / "check.html", redactor.markup(page))
        entries = [
            Entry("bakeoff check", f.probe, "skipped", redactor.text(f"Accepted: {accepted} {f.detail}"))
            if (accepted := self.checked.accepted.get(f.probe))
            else Entry("bakeoff check", f.probe, _AS_JUNIT.get(f.outcome, "error"), redactor.text(f.detail))
            for f in self.findings
        ]
        for path in filter(None, (folder / "check.sarif", sarif)):
            write_atomically(path, json.dumps(redactor.value(as_sarif(self.checked)), indent=1) + "\n")
        for path in filter(None, (folder / "check.xml", junit)):
            write_junit(path, "bakeoff check", entries)
