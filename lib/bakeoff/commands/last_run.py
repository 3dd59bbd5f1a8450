"""Whether `bakeoff run` would only repeat the run that a results folder already holds."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from bakeoff.commands.notebooks import SourceNotebook
from bakeoff.core.paths import DATA, PACKAGE
from bakeoff.core.results import ResultsFolder
from bakeoff.core.sdk import Sdk
from bakeoff.core.stored import write_atomically
from bakeoff.probes.conditions import conditions, digest, of_files

_NAME = ".last-run"


@dataclass(frozen=True)
class LastRun:
    results: ResultsFolder
    #: A digest of all that the run depends on. None if that includes something that we can't see.
    inputs: str | None

    @classmethod
    def of(
        cls,
        results: ResultsFolder,
        notebooks: Sequence[SourceNotebook],
        parameters: Mapping[str, object],
        sdks: Iterable[Sdk],
    ) -> "LastRun":
        if parameters["live"] or any(notebook.defaults is None for notebook in notebooks):
            return cls(results, None)
        settings = [{**(notebook.defaults or {}), **parameters, "out": None} for notebook in notebooks]
        if any(_names_a_file(value) for values in settings for value in values.values()):
            return cls(results, None)
        texts = [(notebook.path.name, notebook.path.read_bytes()) for notebook in notebooks]
        return cls(results, digest(texts, settings, list(map(conditions, sdks)), of_files([PACKAGE, DATA])))

    def same_since(self) -> datetime | None:
        """When it ended, if neither its inputs nor the folder have changed since."""
        path = self.results.path / _NAME
        if self.inputs and path.is_file() and path.read_bytes() == self._state().encode():
            return datetime.fromtimestamp(path.stat().st_mtime, UTC)
        return None

    def remember(self) -> None:
        """Unless a cell is unknown, which has to be tried again."""
        file = self.results.findings()
        if self.inputs and all(finding.is_settled for finding in (*file.findings, *file.of_starters)):
            write_atomically(self.results.path / _NAME, self._state())

    def _state(self) -> str:
        top = self.results.path
        files = (path for path in sorted(top.rglob("*")) if path.is_file() and path.name not in (_NAME, "report.html"))
        return digest(self.inputs, [(f.relative_to(top), f.stat().st_size, f.stat().st_mtime_ns) for f in files])


def _names_a_file(value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_names_a_file, value))
    # Not Path.exists, which raises for a text that is too long to be a name.
    return isinstance(value, str) and os.path.exists(os.path.expanduser(value))  # noqa: PTH110, PTH111
