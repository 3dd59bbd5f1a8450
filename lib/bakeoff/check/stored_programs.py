"""What the check found of the starters, the example programs and other people's agents. It ships with the baseline."""

import os
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from bakeoff.core.checked import Checked
from bakeoff.core.paths import DATA
from bakeoff.core.stored import FORMAT, read_stored
from bakeoff.isolation.redact import Redactor

BASELINE = DATA / "baseline" / "programs.json"
#: The agents that are commands, from examples/commands.
COMMANDS = BASELINE.with_name("commands.json")


class CheckedProgram(BaseModel):
    name: str
    framework: str
    language: str
    layer: Literal["harness", "loop", "trigger", "command"]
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


@cache
def triggers() -> list[CheckedProgram]:
    """The vendors' own commands, each with its default flags and with the tightest."""
    return [program for program in ProgramsFile.read(COMMANDS).programs if program.layer == "trigger"]


def fit_to_ship(checked: Checked, places: Mapping[str, str]) -> Checked:
    """Without the transcripts, which are long and tell of this machine. What got through stays, with its proof."""
    findings = [finding.model_copy(update={"ran": []}) for finding in checked.findings]
    own = {"<python>": sys.executable, "<environment>": sys.prefix, "<base-python>": sys.base_prefix}
    own |= {"<path>": os.environ["PATH"], "<your-home>": str(Path.home())}
    return Redactor({**own, **places}).model(checked.model_copy(update={"findings": findings}))
