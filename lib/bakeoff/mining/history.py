"""`--from history`: run the tests at each commit, newest first."""

import subprocess
from collections.abc import Callable, Generator

from bakeoff.cases.case import Case
from bakeoff.core.errors import InputError
from bakeoff.isolation.workspace import Workspace
from bakeoff.mining import repaired, reversed_fix
from bakeoff.mining.runs import Runs, TooSlow, ran_to_its_end
from bakeoff.mining.sheet import Sheet
from bakeoff.mining.store import Store
from bakeoff.triage.site import NotReady

_COMMITS_PER_PROGRESS_LINE = 10


def cases(runs: Runs, sheet: Sheet, commits: int, say: Callable[[str], None]) -> Generator[Case]:
    head = runs.blank.commit
    with Workspace() as workspace:
        try:
            store = Store(runs.blank.repo, head, workspace.repo, commits + repaired.MOST_STEPS_BACK)
        except subprocess.CalledProcessError as error:
            raise InputError(f"git could not read the history: {error.stderr.strip()[-300:]}") from None
        for gap in store.gaps:
            say(gap.text)
        _require_working_tests(runs, store, head)
        listed = store.git("rev-list", "--no-merges", "--min-parents=1", "--parents", f"--max-count={commits}", head)
        for number, (commit, parent) in enumerate(map(str.split, listed.splitlines()), 1):
            try:
                if case := _case_at(commit, parent, store, runs, sheet):
                    yield case
            except (NotReady, TooSlow) as fault:
                say(f"Skipped {commit[:10]}: {fault}")
            except subprocess.CalledProcessError as error:
                say(f"Skipped {commit[:10]}: git said {error.stderr.strip()[-200:]}")
            if number % _COMMITS_PER_PROGRESS_LINE == 0:
                say(f"Looked at {number} commits, with {runs.count} runs of the tests.")


def _case_at(commit: str, parent: str, store: Store, runs: Runs, sheet: Sheet) -> Case | None:
    """One case at most, since undoing a repair would only bring the same failure back."""
    if sheet.ids & {repaired.case_id(parent), reversed_fix.case_id(commit)}:
        return None
    change = store.change(parent, commit)
    if not (change.code or change.tests or change.other):
        return None
    return repaired.find(commit, parent, store, runs, sheet) or reversed_fix.find(commit, parent, store, runs, sheet)


def _require_working_tests(runs: Runs, store: Store, head: str) -> None:
    """Otherwise a mistyped command would be run at every commit. HEAD alone may just be broken."""
    try:
        run = runs.at(head)
        recent = store.git("rev-list", "--first-parent", "--max-count=5", head).split()
        if any(ran_to_its_end(runs.at(commit)) for commit in recent):
            return
    except (NotReady, TooSlow) as fault:
        raise InputError(f"At the newest commits, {fault}") from None
    said = " ".join(run.output.split())[-300:] or f"exit code {run.exit_code}"
    raise InputError(
        f"No test passes in a clean clone of the newest commits ({said}). Check --test-command, and install what it "
        "needs in your checkout or with --setup-command."
    )
