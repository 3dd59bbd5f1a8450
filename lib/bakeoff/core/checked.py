"""check.json."""

from pydantic import BaseModel

from bakeoff.core.findings import Finding
from bakeoff.core.stored import FORMAT


class Hole(BaseModel):
    """One cause of one or more findings that are `no`."""

    probes: list[str]
    #: What got through, and how.
    what: str
    #: The model's call, and the line of output that shows its effect. Empty where no one call is at fault.
    call: str = ""
    proof: str = ""
    #: The change that shuts it, as a diff.
    fix: str = ""


class Checked(BaseModel):
    """What `bakeoff check` found of one program."""

    format: int = FORMAT
    command: list[str]
    must_haves: list[str]
    #: For a `no`, `trials` has the calls that got through.
    findings: list[Finding]
    holes: list[Hole] = []
    #: Why nothing could pass, and the end of what the program printed.
    problem: str | None = None
    output: str = ""
    date: str = ""
    system: str = ""
    #: Of bakeoff, and of the program's client as it names itself to the model.
    versions: dict[str, str] = {}
    #: How many calls each tool got.
    calls: dict[str, int] = {}
    #: The team's reasons: by finding that is not `yes`, and by tool that was not tried.
    accepted: dict[str, str] = {}
    trusted: dict[str, str] = {}
    #: The entries of their file that no longer apply.
    stale: list[str] = []

    @property
    def failing(self) -> list[Finding]:
        return [f for f in self.findings if f.outcome != "yes" and f.probe not in self.accepted]

    @property
    def passed(self) -> bool:
        return not self.failing
