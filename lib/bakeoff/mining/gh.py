"""GitHub Actions' runs and their logs, through the user's own `gh` and its login."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TypeVar

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from bakeoff.core.errors import InputError
from bakeoff.logs.reading import check_log

#: Older ones print nothing, and succeed, for a job whose log they can't find in the run's archive.
_OLDEST = (2, 75)
#: gh turns the pages itself, up to the number that it is asked for. More are asked for only if these are used up.
_RUNS_ASKED_FOR = (100, 500, 2500)
#: Faults of one run. Any other, such as a lost login or a rate limit, would strike every run after it too.
_LOG_IS_GONE = re.compile(r"HTTP (404|410)|log not found|not a valid zip|too many API requests needed", re.IGNORECASE)
_PLAIN = {"GH_PROMPT_DISABLED": "1", "NO_COLOR": "1", "CLICOLOR_FORCE": "0", "GH_FORCE_TTY": ""}

Answer = TypeVar("Answer")


class Attempt(BaseModel, frozen=True):
    conclusion: str


class Run(Attempt, frozen=True):
    """Its conclusion is that of its latest attempt."""

    id: int = Field(alias="databaseId")
    head: str = Field(alias="headSha", pattern="^[0-9a-f]+$")
    workflow: str = Field(alias="workflowName")
    event: str
    attempt: int


class NoLog(Exception):
    pass


class Gh:
    def __init__(self, repo: Path, seconds: float) -> None:
        self._repo, self._seconds = repo, seconds
        cure = f"gh {_OLDEST[0]}.{_OLDEST[1]} or later, from cli.github.com"
        if not shutil.which("gh"):
            raise InputError(f"--from github needs {cure}: install it, and run `gh auth login`.")
        version = re.search(rb"version (\d+)\.(\d+)", self._call("--version"))
        if version and (found := (int(version[1]), int(version[2]))) < _OLDEST:
            raise InputError(f"gh {found[0]}.{found[1]} loses the logs of some runs: upgrade to {cure}.")

    def runs(self) -> Iterator[Run]:
        """Newest first, whatever their conclusion: a failure that was run again until it passed is a success."""
        seen, fields = set(), ",".join(field.alias or name for name, field in Run.model_fields.items())
        for limit in _RUNS_ASKED_FOR:
            listed = self._ask(list[Run], "run", "list", "--limit", str(limit), "--json", fields)
            yield from (run for run in listed if run.id not in seen)
            seen |= {run.id for run in listed}
            if len(listed) < limit:
                return

    def failed_attempt(self, run: Run) -> int | None:
        """The latest."""
        if run.conclusion == "failure":
            return run.attempt
        for number in range(run.attempt - 1, 0, -1):
            view = ("run", "view", str(run.id), "--attempt", str(number), "--json", "conclusion")
            if self._ask(Attempt, *view).conclusion == "failure":
                return number
        return None

    def save_log(self, run: Run, attempt: int, which: str, log: Path) -> bool:
        """`which` is `--log` or `--log-failed`. False if gh printed nothing, as it does when it can't match a step."""
        try:
            with log.open("wb") as file:
                self._call("run", "view", str(run.id), "--attempt", str(attempt), which, output=file)
        except InputError as error:
            if _LOG_IS_GONE.search(str(error)):
                raise NoLog(f"its log is not to be had, and may have expired. {error}") from None
            raise
        try:
            check_log(log)
        except InputError as error:
            if log.stat().st_size < 100:
                return False
            raise NoLog(str(error)) from None
        return True

    def _ask(self, shape: type[Answer], *arguments: str) -> Answer:
        printed = self._call(*arguments)
        try:
            return TypeAdapter(shape).validate_json(printed)
        except ValidationError:
            raise InputError(f"`gh {' '.join(arguments[:2])}` printed {printed[:100]!r}: upgrade gh.") from None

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
            raise InputError(f"{name} did not finish in {self._seconds:g} s: raise --timeout.") from None
        if done.returncode:
            raise InputError(f"{name} failed: {' '.join(done.stderr.decode(errors='replace').split())[:300]}")
        return done.stdout
