"""programs.json: what the check found of the example programs and the starters. It ships with the baseline."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from bakeoff.core.checked import Checked
from bakeoff.core.paths import DATA
from bakeoff.core.stored import FORMAT, read_stored

BASELINE = DATA / "baseline" / "programs.json"


class CheckedProgram(BaseModel):
    name: str
    framework: str
    language: str
    layer: Literal["harness", "loop"]
    #: From the top of the checkout.
    source: str
    #: How it was set up, in a sentence.
    setup: str
    #: As installed, by package. The framework's own comes first.
    versions: dict[str, str]
    date: str
    system: str
    checked: Checked

    @property
    def outcomes(self) -> dict[str, str]:
        return {finding.probe: finding.outcome for finding in self.checked.findings}


class ProgramsFile(BaseModel):
    format: int = FORMAT
    programs: list[CheckedProgram]

    @classmethod
    def read(cls, path: Path = BASELINE) -> "ProgramsFile":
        return read_stored(cls, path)
