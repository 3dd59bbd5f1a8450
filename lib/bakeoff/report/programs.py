"""The stored checks of a triage agent in each of several frameworks, side by side."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from markupsafe import Markup

from bakeoff.check.stored_programs import CheckedProgram, ProgramsFile
from bakeoff.core.errors import InputError
from bakeoff.core.findings import Finding
from bakeoff.report.check import Check
from bakeoff.report.html import View, frame, templates

if TYPE_CHECKING:
    import pandas as pd


@dataclass(repr=False)
class Programs(View):
    file: ProgramsFile
    #: The first sentence, where the comparison is not of languages.
    lead: str = ""

    @property
    def programs(self) -> list[CheckedProgram]:
        return self.file.programs

    @property
    def languages(self) -> str:
        """Whether TypeScript and Python differ, for each framework that has a program in both."""
        python = {program.framework: program for program in self.programs if program.language == "Python"}
        pairs = [
            (python[p.framework], p) for p in self.programs if p.language == "TypeScript" and p.framework in python
        ]
        said, compared, differ, undecided = [], 0, False, False
        for one, other in pairs:
            both = {id: (one.outcomes.get(id), other.outcomes.get(id)) for id in one.outcomes | other.outcomes}
            decided = {id: pair for id, pair in both.items() if set(pair) <= {"yes", "no"}}
            apart = [f"`{id}` is {a} in Python and {b} in TypeScript" for id, (a, b) in decided.items() if a != b]
            left = [f"{len(both) - len(decided)} could not be compared"] * (len(both) > len(decided))
            agree = f"the outcome is the same for {len(decided) - len(apart)} of {len(both)} must-haves"
            said.append(f"For the {one.framework}, {'; '.join([agree, *apart, *left])}.")
            compared, differ, undecided = compared + len(decided), differ or bool(apart), undecided or bool(left)
        if not compared:
            return "TypeScript and Python could not be compared: no must-have was decided for a framework in both."
        verdict = "differ" if differ else "do not differ where both were decided" if undecided else "do not differ here"
        return " ".join([f"With the same options, TypeScript and Python {verdict}.", *said])

    def question(self, finding: Finding) -> str:
        """A probe asks about the SDK alone. From outside, the SDK can't be told from the code around it."""
        return re.sub("the SDK( itself)?", "the program", finding.question or finding.probe)

    def explain(self, name: str) -> Check:
        """One program's whole check, by its `program` in `to_frame()`."""
        for program in self.programs:
            if program.name == name:
                return Check(program.checked)
        raise InputError(f"There is no program {name!r}: choose from {', '.join(p.name for p in self.programs)}.")

    def html(self) -> Markup:
        rows: dict[str, dict[str, Finding]] = {}
        for program in self.programs:
            for finding in program.checked.findings:
                rows.setdefault(finding.probe, {})[program.name] = finding
        dates = sorted({program.date for program in self.programs})
        grades = sorted({finding.grade for row in rows.values() for finding in row.values()})
        return Markup(
            templates().get_template("programs.html").render(view=self, rows=rows, dates=dates, grades=grades)
        )

    def to_frame(self) -> "pd.DataFrame":
        return frame(
            [
                {"program": program.name, "version": next(iter(program.versions.values()))}
                | program.model_dump(include={"framework", "language", "layer", "date"})
                | finding.model_dump(include={"probe", "outcome", "evidence", "detail", "caveat"})
                for program in self.programs
                for finding in program.checked.findings
            ]
        )
