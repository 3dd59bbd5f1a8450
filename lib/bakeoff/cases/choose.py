"""Cases from the golden set, or from the user's own repository and log."""

import re
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bakeoff.cases import golden
from bakeoff.cases.case import Case
from bakeoff.cases.casefile import REQUIRED_COLUMNS, read_cases
from bakeoff.core.errors import InputError
from bakeoff.core.git import git, require_repository, resolve_commit
from bakeoff.core.parameters import words
from bakeoff.core.paths import typed_path
from bakeoff.isolation import scratch
from bakeoff.logs.checkout_step import checked_out
from bakeoff.logs.reading import check_log


def golden_case(case_id: str) -> Case:
    return replace(golden.build(case_id, scratch.folder() / "cases"), golden=True)


def top_folder(repo: str | Path) -> Path:
    folder = typed_path(repo).resolve()
    require_repository(folder)
    try:
        top = Path(git(folder, "rev-parse", "--show-toplevel").removesuffix("\n"))
    except subprocess.CalledProcessError:
        # A bare repository, or a folder inside .git.
        top = Path(git(folder, "rev-parse", "--absolute-git-dir").removesuffix("\n"))
    if top != folder:
        raise InputError(f"{folder} is not a git repository, but a folder inside {top}: give that instead.")
    return folder


def own_case(
    repo: str | Path,
    log: str | Path | None,
    test_command: str | None,
    commit: str | None = None,
    setup_command: str | None = None,
) -> Case:
    folder = top_folder(repo)
    if not log:
        raise InputError("Give the log of the failed CI run, such as the output of `gh run view --log-failed`.")
    check_log(typed_path(log))
    if not (test_command and test_command.strip()):
        raise InputError("Give the test command, such as `python -m pytest`.")
    path = typed_path(log).resolve()
    failing, notes = _failing_commit(folder, commit, path)
    return Case(folder.name, folder, failing, path, test_command.strip(), setup_command, notes=notes)


def _failing_commit(repo: Path, given: str | None, log: Path) -> tuple[str, tuple[str, ...]]:
    """HEAD may have been repaired since the run, and its passing tests would make the failure look flaky."""
    chosen, named, known = resolve_commit(repo, given or "HEAD"), checked_out(log), []
    for name in named:
        with suppress(InputError):
            known.append(resolve_commit(repo, name))
    if not named or chosen in known:
        return chosen, ()
    if not (given or known):
        raise InputError(
            f"The log's checkout step names {named[0][:10]}, which {repo} lacks: run `git fetch origin {named[0]}` "
            "there, or name the commit that failed with --commit."
        )
    if not given:
        return known[0], (f"The log's checkout step names {known[0][:10]}, so that commit was triaged, and not HEAD.",)
    lacking = "" if known else ", which the repository lacks"
    return chosen, (f"The log's checkout step names {(known or named)[0][:10]}{lacking}; {chosen[:10]} was triaged.",)


def choose_cases(
    cases: str | Path | Sequence[str] | None, required: Sequence[str] = REQUIRED_COLUMNS
) -> tuple[list[Case | str], list[str]]:
    """The golden set, some of its ids, or a CSV file; and a note for each case that can't run here."""
    if isinstance(cases, str | Path) and cases and (re.search(r"[./\\]", str(cases)) or Path(cases).is_file()):
        return list(read_cases(typed_path(cases), required)), []
    reasons = {
        id: golden.unavailable(id)
        for id in words(str(cases) if isinstance(cases, Path) else cases) or golden.case_ids()
    }
    notes = [
        f"Skipped {sum(r == reason for r in reasons.values())} of the cases: each {reason}."
        for reason in dict.fromkeys(filter(None, reasons.values()))
    ]
    if all(reasons.values()):
        raise InputError(f"{notes[0]} Install it, or choose other cases.")
    return [id for id, reason in reasons.items() if not reason], notes


def fixable(cases: Sequence[Case | str]) -> tuple[list[Case | str], list[str]]:
    """Without those that are labelled flaky or infra, which no patch can be seen to fix."""
    labels = ((case, (golden.definition(case) if isinstance(case, str) else case).category) for case in cases)
    if not (kept := [case for case, category in labels if category not in ("flaky", "infra")]):
        raise InputError("Every case is labelled flaky or infra, so there is nothing to fix: choose other cases.")
    left_out = len(cases) - len(kept)
    return kept, [f"Cases labelled flaky or infra, which are left out of a fix: {left_out}."] * bool(left_out)
