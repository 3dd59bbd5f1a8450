"""What verification asks of the failing commit's history."""

import re
import subprocess
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from bakeoff.cases.case import Case
from bakeoff.core.git import git
from bakeoff.isolation import checkout
from bakeoff.logs.naming import is_test_file, leaf_name

_STEPS_BACK = (1, 2, 4, 8, 16, 32)
_DEPENDENCIES = re.compile(
    r".*[.-]lock(\.json|\.yaml)?|package\.json|pyproject\.toml|(requirements|constraints).*|setup\.(py|cfg)"
)


class History:
    def __init__(self, case: Case, folder: Path) -> None:
        """`folder` is empty, and takes a clone once files are asked about: the caller's may be a partial one."""
        self._repo, self._failing, self._folder = case.repo, case.commit, folder

    @cached_property
    def _clone(self) -> Path:
        list(checkout.clone(self._repo, self._failing, self._folder))
        return self._folder

    def is_shallow(self) -> bool:
        return git(self._repo, "rev-parse", "--is-shallow-repository").strip() == "true"

    def parent(self, commit: str) -> str | None:
        return next(iter(git(self._repo, "rev-list", "--first-parent", "-n2", commit).split()[1:]), None)

    def earlier_commits(self) -> list[str]:
        listed = git(self._repo, "rev-list", "--first-parent", f"-n{_STEPS_BACK[-1] + 1}", self._failing).split()
        return list(dict.fromkeys(listed[min(steps, len(listed) - 1)] for steps in _STEPS_BACK if len(listed) > 1))

    def last_before_failing(self, suspect: str) -> str:
        """The newest commit between the two, or else the suspect."""
        since = git(self._repo, "rev-list", "--ancestry-path", "--topo-order", f"{suspect}..{self._failing}").split()
        return [*since[1:], suspect][0]

    def files_of(self, test: str, commit: str) -> list[str]:
        """The files that are named as the test is, or that hold its name."""
        leaf = leaf_name(test)
        files = list(filter(None, git(self._clone, "ls-tree", "-r", "-z", "--name-only", commit).split("\0")))
        if whole_files := [file for file in files if PurePosixPath(file).name == leaf]:
            return whole_files
        named = [file for file in files if test.startswith((f"{file}::", f"{file} "))]
        with suppress(subprocess.CalledProcessError, ValueError):
            found = git(self._clone, "--literal-pathspecs", "grep", "-IlzwF", "-e", leaf, commit, "--", *named)
            return [entry.partition(":")[2] for entry in found.split("\0") if entry]
        return []

    def test_changed(self, test: str | None, since: str) -> bool:
        """Where the test's file is not known, a change to any test counts."""
        files = self.files_of(test, self._failing) if test else []
        return any(file in files if files else is_test_file(file) for file in self._changed(since, self._failing))

    def dependencies_changed(self, old: str, new: str) -> bool:
        return any(_DEPENDENCIES.fullmatch(PurePosixPath(file).name) for file in self._changed(old, new))

    def _changed(self, old: str, new: str) -> list[str]:
        return git(self._clone, "diff-tree", "-r", "-z", "--name-only", old, new).split("\0")
