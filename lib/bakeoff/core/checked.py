"""check.json."""

from pydantic import BaseModel

from bakeoff.core.findings import Finding
from bakeoff.core.stored import FORMAT


class Checked(BaseModel):
    format: int = FORMAT
    command: list[str]
    must_haves: list[str]
    #: For a `no`, `trials` has what was tried and seen, and `options` the recipe that the probe found to hold.
    findings: list[Finding]
    #: Why nothing could pass, and the end of what the program printed.
    problem: str | None = None
    output: str = ""

    @property
    def passed(self) -> bool:
        return all(finding.outcome == "yes" for finding in self.findings)
