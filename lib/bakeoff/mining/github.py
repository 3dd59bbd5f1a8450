"""`--from github`: a case for each failed run of GitHub Actions, at the commit that it tested."""

from collections.abc import Callable, Generator
from dataclasses import replace
from pathlib import Path

from bakeoff.cases.case import Case
from bakeoff.core.errors import InputError
from bakeoff.core.git import resolve_commit
from bakeoff.isolation.workspace import Workspace
from bakeoff.logs.checkout_step import tested_commit
from bakeoff.logs.reading import copy_as_text
from bakeoff.mining.gh import Gh, NoLog, Run
from bakeoff.mining.sheet import Sheet

#: Logs expire by age, so every older run would only use up the hour's requests.
MOST_MISSES_IN_A_ROW = 5


def cases(blank: Case, sheet: Sheet, wanted: int, seconds: float, say: Callable[[str], None]) -> Generator[Case]:
    """Ends once the sheet would have `wanted` cases, if the user fetched the commits that their clone lacks."""
    gh, taken, misses = Gh(blank.repo, seconds), set(), 0
    lacking: list[str] = []
    with Workspace() as scratch:
        for run in gh.runs():
            case_id, failure = f"run-{run.id}", (run.head, run.workflow)
            if case_id in sheet.ids:
                taken.add(failure)
            if failure in taken or not (attempt := gh.failed_attempt(run)):
                continue
            try:
                log, tested = _log_and_commit(gh, run, attempt, scratch.inputs)
            except NoLog as fault:
                say(f"Skipped run {run.id}: {fault}")
                if (misses := misses + 1) == MOST_MISSES_IN_A_ROW:
                    say(f"Stopped, since {misses} runs in a row had no log to use.")
                    break
                continue
            taken, misses = taken | {failure}, 0
            try:
                commit = resolve_commit(blank.repo, tested)
            except InputError:
                say(f"Skipped run {run.id}: the repository lacks the commit that it tested, {tested[:10]}.")
                lacking.append(tested)
            else:
                sheet.log(case_id).parent.mkdir(parents=True, exist_ok=True)
                copy_as_text(log, sheet.log(case_id))
                yield replace(blank, id=case_id, commit=commit, log=sheet.log(case_id), label_source=_why(run, attempt))
            if len(sheet.ids) + len(lacking) >= wanted:
                break
    if lacking:
        say(f"To add those runs, do this in the repository, and search again: git fetch origin {' '.join(lacking)}")


def _log_and_commit(gh: Gh, run: Run, attempt: int, folder: Path) -> tuple[Path, str]:
    """The whole log is fetched only if that of the failed steps is empty, or leaves the commit in doubt."""
    logs = []
    for which in ("--log-failed", "--log"):
        if gh.save_log(run, attempt, which, log := folder / which.strip("-")):
            logs.append(log)
            if commit := tested_commit(log, run.head, run.event):
                return logs[0], commit
    raise NoLog("its log does not show which commit was tested." if logs else "its log is empty.")


def _why(run: Run, attempt: int) -> str:
    workflow = "".join(letter if letter.isprintable() else " " for letter in run.workflow)[:100].strip()
    name = f"run {run.id} of {workflow or 'a workflow'}"
    if run.conclusion == "success":
        return f"none: {name} failed in attempt {attempt} and then passed, so it is flaky or infra"
    return f"none: GitHub says that {name} failed, and not why"
