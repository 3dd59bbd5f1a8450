"""The check of a whole program, as a page and as JUnit."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from markupsafe import Markup

from bakeoff.core.checked import Checked
from bakeoff.core.findings import Finding
from bakeoff.core.stored import write_atomically
from bakeoff.isolation.redact import Redactor
from bakeoff.report.html import View, frame, style, templates
from bakeoff.report.junit import Entry, write_junit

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
        yes, no = (sum(finding.outcome == outcome for finding in self.findings) for outcome in ("yes", "no"))
        rest = "" if self.passed else f" It fails {no}, and {len(self.findings) - yes - no} could not be decided."
        caveat = next((f" {finding.caveat}" for finding in self.findings if finding.caveat), "")
        return f"The program meets {yes} of {len(self.findings)} must-haves.{rest}{caveat}"

    def html(self) -> Markup:
        return Markup(
            templates().get_template("check.html").render(check=self, command=shlex.join(self.checked.command))
        )

    def to_frame(self) -> "pd.DataFrame":
        return frame(
            [finding.model_dump(include={"probe", "outcome", "evidence", "detail"}) for finding in self.findings]
        )

    def write(self, folder: Path, junit: Path | None) -> None:
        redactor = Redactor({"<folder>": str(Path.cwd())})
        write_atomically(folder / "check.json", redactor.model(self.checked).model_dump_json(indent=1) + "\n")
        page = (
            templates()
            .get_template("alone.html")
            .render(title="A check of your program", style=style(), body=self.html())
        )
        write_atomically(folder / "check.html", redactor.markup(page))
        entries = [
            Entry("bakeoff check", f.probe, _AS_JUNIT.get(f.outcome, "error"), redactor.text(f.detail))
            for f in self.findings
        ]
        for path in filter(None, (folder / "check.xml", junit)):
            write_junit(path, "bakeoff check", entries)
