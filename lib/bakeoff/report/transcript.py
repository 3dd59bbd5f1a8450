"""One run in full: what it was given, each command and its output, and how its verdict was checked."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from markupsafe import Markup

from bakeoff.core.exchanges import Exchange, bounded, exchanges
from bakeoff.core.phrases import counted
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.report.html import View, dollars, ending, part, run_title
from bakeoff.sweeps.faults import is_blameless

MOST_AT_ONCE = 12
_MOST_STEPS, _MOST_CHARACTERS = 80, 4000
#: The prompt holds the excerpt of the log, which has a bound of its own.
_MOST_PROMPT_CHARACTERS = 60_000


@dataclass
class Transcript:
    record: Record
    steps: list[Exchange]
    #: Our own runs of the tests.
    checks: list[Exchange]
    #: The command that prints all of it.
    command: str
    patch: str = ""
    #: Its audit and its fix.
    later: list["Transcript"] = field(default_factory=list)

    @classmethod
    def of(cls, record: Record, results: ResultsFolder) -> "Transcript":
        folder = results.runs / record.id
        patch = folder / "fix.patch"
        later = (results.record(f"{record.id}-{role}") for role in ("audit", "fix") if record.role == "triage")
        return cls(
            record,
            exchanges(results.events(record.id)),
            list(_checks(record)),
            # A notebook is shared, so it names no path of this machine.
            f"bakeoff show {shlex.quote(f'{results.path.name}/runs/{record.id}')}",
            patch.read_text(encoding="utf-8", errors="replace") if patch.is_file() else record.actions.get("Patch", ""),
            [cls.of(each, results) for each in later if each],
        )

    @property
    def facts(self) -> str:
        run = self.record
        facts = [
            f"{run_title(run)} {run.sdk_version}",
            run.model_and_effort,
            run.started[:19].replace("T", " "),
            run.commit and f"commit {run.commit[:12]}",
            f"{run.turns} turns",
            f"{run.seconds:.1f} s",
            dollars(run.cost_usd, run.estimated),
        ]
        return " · ".join(filter(None, facts))

    @property
    def scripted(self) -> str:
        return "" if self.record.evidence == "live" else "Offline: a script chose these steps in a model's place."

    @property
    def report(self) -> str:
        report = self.record.report
        if not isinstance(report, dict):
            return "" if report is None else _plain(report)
        return "\n".join(f"{name}: {_plain(value)}" for name, value in report.items())

    @property
    def score(self) -> str:
        run = self.record
        if run.scorer_error:
            return f"The scorer failed ({run.scorer_error})."
        expected = f" The label is {run.label.answer}." if run.label.answer else ""
        return "" if run.score is None or is_blameless(run) else f"It scored {run.score:g}.{expected}"

    def shortened(self) -> "Transcript":
        opening = next((index + 1 for index, step in enumerate(self.steps) if step.label == "Prompt"), 0)
        steps = bounded(self.steps[:opening], _MOST_STEPS, _MOST_PROMPT_CHARACTERS)
        steps += bounded(self.steps[opening:], _MOST_STEPS, _MOST_CHARACTERS)
        checks = bounded(self.checks, _MOST_STEPS, _MOST_CHARACTERS)
        return replace(self, steps=steps, checks=checks, later=[each.shortened() for each in self.later])

    def folded(self, open: bool = False, address: str | None = None) -> Markup:
        return part("folded_transcript", self.shortened(), _MOST_CHARACTERS, open, address)

    def lines(self) -> Iterator[str]:
        """All of it, for a terminal."""
        run = self.record
        what = f"Task {run.task} on" if run.task else f"{run.role.capitalize()} of"
        yield f"== {what} {run.case or run.id}: {run.status} ({run.evidence}) =="
        yield from filter(None, (self.facts, run.detail, self.score, self.scripted, *run.notes))
        if run.label.category and run.role == "triage":
            yield f"Expected: {run.label.category}"
        yield from step_lines(self.steps) if self.steps else ["", "No events were stored for this run."]
        if self.report:
            yield from ["", "Report:", *_quoted(self.report)]
        if run.gates:
            yield from ["", "Gates:"]
            words = {"passed": "passed", "failed": "FAILED", "unconfirmed": "unsure"}
            yield from (f"  {words[run.outcome_of(g)]}  {g.name}: {g.detail}" for g in run.gates)
        if run.verification:
            yield from ["", f"Verification: {run.verification.result}: {run.verification.detail}."]
        elif run.role == "triage" and not self.checks:
            yield from ["", "Not verified by running."]
        yield from step_lines(self.checks)
        if self.patch:
            yield from ["", "Patch:", *_quoted(self.patch)]
        for each in self.later:
            yield from ["", *each.lines()]


@dataclass(repr=False)
class Transcripts(View):
    shown: list[Transcript]
    #: How many runs there are, if not all are shown.
    among: int = 0

    def html(self) -> Markup:
        more = [f"The first {len(self.shown)} of {self.among} runs. Give a run's id for another."]
        folded = (transcript.folded(open=len(self.shown) == 1) for transcript in self.shown)
        return part("notices", more * (self.among > len(self.shown))) + Markup("").join(folded)


def step_lines(steps: list[Exchange]) -> Iterator[str]:
    for step in steps:
        yield from ["", f"{step.label}{ending(step)}:", *_quoted(step.text, "$" if step.label == "Command" else "|")]
        if step.output is not None:
            yield from ["Output:", *_quoted(step.output or "(none)")]


def _quoted(text: str, mark: str = "|") -> list[str]:
    """Marked, so that no line of a log's or an agent's can pass for one of ours."""
    return [f"  {mark} {line.expandtabs(4)}".rstrip() for line in text.rstrip().split("\n")] if text else []


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _checks(record: Record) -> Iterator[Exchange]:
    if (edit := record.edit) and edit.output is not None:
        label = f"Our own run of the tests, with the patch, {'passed' if edit.tests_pass else 'did not pass'}"
        label += f", without {counted(len(edit.lost), 'test')} that passed before" * bool(edit.tests_pass and edit.lost)
        label += ", but named no test" * (edit.suite_passes is None)
        yield Exchange(label=label, text=record.test_command, output=edit.output)
    for run in record.verification.runs if record.verification else ():
        label = f"At {run.commit[:12]}, {run.purpose}" + ", stopped or never started" * (run.exit_code is None)
        yield Exchange(
            label=label,
            text=record.test_command,
            output=run.output,
            exit_code=run.exit_code,
            failed=bool(run.exit_code),
        )
