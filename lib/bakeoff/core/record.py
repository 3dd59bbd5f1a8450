"""run.json."""

import sys
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, FiniteFloat, ValidationError, model_validator

from bakeoff.core.cost import CostSource
from bakeoff.core.events import Cause, Evidence, Usage
from bakeoff.core.stored import FORMAT

Status = Literal["accepted", "rejected", "no-report", "limit", "provider-error", "harness-error"]
Dollars = Annotated[FiniteFloat, Field(ge=0)]


class Gate(BaseModel):
    name: str
    passed: bool
    detail: str


class CheckRun(BaseModel):
    """One of our own runs of the test command, in a clean clone."""

    commit: str
    #: Why this commit was run, such as "the suspect's parent".
    purpose: str
    #: None if the run was stopped, or could not start.
    exit_code: int | None
    failed_tests: list[str] = []
    seconds: float = 0.0
    #: The end of what it printed.
    output: str = ""


class Verification(BaseModel):
    result: Literal["confirmed", "contradicted", "unconfirmed"]
    detail: str
    runs: list[CheckRun] = []
    #: The tests that the runs confirmed the verdict for, as the runner names them.
    tests: list[str] = []


class Edit(BaseModel):
    """What a task that edits left in its clone, and our own run of the tests with it in a clean one."""

    patch: str
    files: list[str]
    tests_pass: bool = False
    passed: list[str] = []
    failed: list[str] = []
    #: They passed without the patch, and were not seen to with it. A suite also passes with its tests switched off.
    lost: list[str] = []
    #: Without the patch.
    failed_before: list[str] = []
    #: The end of what the tests printed, or why the set-up failed. None if the patch was not tested.
    output: str | None = None

    @property
    def suite_passes(self) -> bool | None:
        """None if the runner names no test, since a suite with none left passes too."""
        return self.tests_pass and not self.lost and (bool(self.passed) or None)


class Label(BaseModel):
    """What the case's author expects. The agent never sees it."""

    category: str | None = None
    suspect_commit: str | None = None
    twist: str | None = None
    golden: bool = False
    #: Where the label came from.
    source: str | None = None
    #: The right answer to a user's own task.
    answer: str | None = None


class _Verdict(BaseModel):
    """What the code that reads a triage's report relies on."""

    model_config = ConfigDict(strict=True)

    category: str
    failing_tests: list[str]
    suspect_commit: str
    evidence: str
    next_step: str


class Record(BaseModel):
    """One agent run. An audit and a fix are runs of their own, with the triage as their `parent`."""

    model_config = ConfigDict(extra="allow")

    format: int = FORMAT
    id: str
    role: Literal["triage", "audit", "fix"] = "triage"
    parent: str | None = None
    sdk: str
    sdk_version: str
    #: `SDK`, `SDK:MODEL` or a name of the user's own. A record without one is the SDK with no model chosen.
    contender: str = ""
    model: str | None = None
    #: The reasoning effort that was asked for. None where the SDK has no such setting, or it was not recorded.
    effort: str | None = None
    evidence: Evidence
    session_id: str | None = None
    status: Status
    detail: str = ""
    #: `key-refused`, `quota-spent` or `context-full`, where that is why the provider failed the run.
    cause: Cause | None = None
    report: Any = None
    #: Each has `name`, `passed` and `detail`.
    gates: list[Gate] = []
    #: None if the verdict was not checked by running.
    verification: Verification | None = None

    #: None if the SDK reported none.
    usage: Usage | None = None
    #: None if it is unknown.
    cost_usd: Dollars | None = None
    #: `billed`, `sdk` or `price-table`.
    cost_source: CostSource | None = None
    sdk_cost_usd: float | None = None
    table_cost_usd: float | None = None
    #: `cost_usd` plus the audit's, if there was one.
    verdict_cost_usd: Dollars | None = None
    #: The run's cap, which a sweep's budget may have lowered.
    max_usd: Dollars | None = None
    #: The cap that stood in for `max_usd`, if the run could not be priced as it went.
    max_tokens: int | None = None
    #: Set if that cap is what stopped the run.
    at_token_cap: bool = False
    #: Offline, tokens come from the size of the real requests, and no money is spent.
    estimated: bool = False
    turns: int = 0
    seconds: float = 0.0
    started: str = ""

    case: str = ""
    commit: str = ""
    test_command: str = ""
    label: Label = Label()
    #: The name of a user's own task, and what its scorer gave. None for our triage.
    task: str | None = None
    score: Annotated[FiniteFloat, Field(ge=0, le=1)] | None = None
    edit: Edit | None = None
    scorer_error: str | None = None
    #: Set in a sweep: which repeat this is, and fingerprints of the case and of what was asked.
    repeat: int | None = None
    case_key: str = ""
    task_key: str = ""
    #: How the attempts before this one ended, if `--retry-failed` redid the run or its audit.
    earlier_attempts: list[str] = []
    #: From BAKEOFF_CI_RUN_ID, GITHUB_RUN_ID or another CI service's variable.
    ci_run_id: str | None = None

    # A sweep has thousands of records with the same code, so it is interned.
    #: The module that ran.
    options: Annotated[str, AfterValidator(sys.intern)] = ""
    notes: list[str] = []
    #: What to do about the verdict: a title, and text to copy.
    actions: dict[str, str] = {}

    def model_post_init(self, _context: object) -> None:
        self.contender = self.contender or self.sdk

    @model_validator(mode="after")
    def _report_is_whole(self) -> Self:
        was_valid = self.status == "accepted" or any(gate.name == "schema" and gate.passed for gate in self.gates)
        if was_valid and self.role == "triage" and not self.task:
            try:
                _Verdict.model_validate(self.report)
            except ValidationError as error:
                field = ".".join(map(str, ["report", *error.errors()[0]["loc"]]))
                raise ValueError(f"{field} is missing or of the wrong type") from None
        return self

    @property
    def verdict(self) -> str | None:
        """The category, if code may branch on it."""
        usable = self.role == "triage" and self.status == "accepted" and not self.task
        return self.report["category"] if usable else None

    @property
    def model_and_effort(self) -> str:
        return (self.model or "no model") + f", {self.effort} effort" * bool(self.effort)

    def outcome_of(self, gate: Gate) -> str:
        """The gate `verified` lets an unconfirmed verdict through, which must not look like a pass."""
        if gate.name == "verified" and self.verification and self.verification.result == "unconfirmed":
            return "unconfirmed"
        return "passed" if gate.passed else "failed"

    @property
    def points(self) -> float | None:
        """From 0 to 1, or None if the run is left out of the score."""
        return self.score if self.task else float(self.agrees) if self.label.category else None

    @property
    def agrees(self) -> bool:
        if self.task:
            return self.score == 1
        return self.verdict is not None and self.verdict == self.label.category
