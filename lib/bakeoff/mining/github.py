"""`--from github`: the failed runs of GitHub Actions and their logs, through the user's own `gh` and its login."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from bakeoff.cases.case import Case
from bakeoff.core.errors import InputError
from bakeoff.core.git import resolve_commit
from bakeoff.logs.reading import check_log
from bakeoff.mining.sheet import Sheet

#: gh turns the pages itself, up to the number that it is asked for. More are asked for only if these are used up.
_RUNS_ASKED_FOR = (100, 300, 1000)
#: Faults of one run. Any other, such as a lost login or a rate limit, would strike every run after it too.
_LOG_IS_GONE = re.compile(r"HTTP (404|410)|log not found|not a valid zip|too many API requests needed", re.IGNORECASE)
_PLAIN = {"GH_PROMPT_DISABLED": "1", "NO_COLOR": "1", "CLICOLOR_FORCE": "0", "GH_FORCE_TTY": ""}


class _GhFailed(InputError):
    pass


def cases(blank: Case, sheet: Sheet, seconds: float, say: Callable[[str], None]) -> Generator[Case]:
    if not shutil.which("gh"):
        raise InputError("--from github needs GitHub's `gh`: install it, and run `gh auth login`.")
    gh, taken = _Gh(blank.repo, seconds), set()
    for run_id, head, workflow in gh.failed_runs():
        case_id, failure = f"run-{run_id}", (head, workflow)
        if case_id in sheet.ids or failure in taken:
            taken.add(failure)
            continue
        try:
            commit = resolve_commit(blank.repo, head)
        except InputError:
            say(f"Skipped run {run_id}: the repository lacks its commit. Run `git fetch origin {head}` to get it.")
            continue
        if fault := gh.save_log(run_id, sheet.log(case_id)):
            say(f"Skipped run {run_id}: {fault}")
            continue
        taken.add(failure)
        source = f"none: GitHub says that run {run_id} of {workflow or 'a workflow'} failed, and not why"
        yield replace(blank, id=case_id, commit=commit, log=sheet.log(case_id), label_source=source)


class _Gh:
    def __init__(self, repo: Path, seconds: float) -> None:
        self._repo, self._seconds = repo, seconds

    def failed_runs(self) -> Iterator[tuple[int, str, str]]:
        seen = set()
        for limit in _RUNS_ASKED_FOR:
            fields = "databaseId,headSha,workflowName"
            printed = self._call("run", "list", "--status", "failure", "--limit", str(limit), "--json", fields)
            try:
                runs = [_run(entry) for entry in json.loads(printed)]
            except (ValueError, TypeError, KeyError):
                raise InputError(f"`gh run list` printed no list of runs, but {printed[:100]!r}: update gh.") from None
            for run in runs:
                if run not in seen:
                    seen.add(run)
                    yield run
            if len(runs) < limit:
                return

    def save_log(self, run_id: int, log: Path) -> str | None:
        """Or say why not. gh prints nothing, and succeeds, when it can't match a log to the steps that failed."""
        log.parent.mkdir(parents=True, exist_ok=True)
        partial, fault = log.with_suffix(".partial"), None
        try:
            for which in ("--log-failed", "--log"):
                try:
                    with partial.open("wb") as file:
                        self._call("run", "view", str(run_id), which, output=file)
                    check_log(partial)
                except _GhFailed as error:
                    if not _LOG_IS_GONE.search(str(error)):
                        raise
                    fault = f"its log is not to be had, and may have expired. {error}"
                except InputError as error:
                    fault = "its log is empty." if partial.stat().st_size < 100 else str(error)
                else:
                    partial.replace(log)
                    return None
        finally:
            partial.unlink(missing_ok=True)
        return fault

    def _call(self, *arguments: str, output: IO[bytes] | int = subprocess.PIPE) -> bytes:
        name = f"`gh {' '.join(arguments[:2])}`"
        try:
            done = subprocess.run(
                ["gh", *arguments],
                cwd=self._repo,
                env=os.environ | _PLAIN,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.PIPE,
                timeout=self._seconds,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise _GhFailed(f"{name} did not finish in {self._seconds:g} s: raise --timeout.") from None
        if done.returncode:
            raise _GhFailed(f"{name} failed: {' '.join(done.stderr.decode(errors='replace').split())[:300]}")
        return done.stdout


def _run(entry: Any) -> tuple[int, str, str]:
    workflow = "".join(letter if letter.isprintable() else " " for letter in str(entry["workflowName"] or ""))
    return int(entry["databaseId"]), str(entry["headSha"]), workflow[:100].strip()
