"""The results folder."""

import fcntl
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from bakeoff.core.errors import InputError
from bakeoff.core.events import Event
from bakeoff.core.findings import FindingsFile
from bakeoff.core.inert import printable
from bakeoff.core.paths import typed_path
from bakeoff.core.record import Record
from bakeoff.core.stored import Damaged, Model, read_stored, write_atomically


def default_folder() -> Path:
    """JupyterLab starts a kernel in the notebook's own folder, and the command line is used one above it."""
    here = Path.cwd()
    return (here.parent if here.name == "notebooks" else here) / "results"


class ResultsFolder:
    """A damaged file reads as if it were absent. It is named on stderr and in `damaged`, and is never overwritten."""

    def __init__(self, path: str | Path) -> None:
        self.path = typed_path(path).absolute()
        self.runs = self.path / "runs"
        self.findings_file = self.path / "findings.json"
        #: A line about each damaged file that has been met.
        self.damaged: dict[Path, str] = {}
        self._top = self.path

    def part(self, name: str) -> "ResultsFolder":
        """A folder of results inside this one."""
        inner = ResultsFolder(self.path / name)
        inner.damaged, inner._top = self.damaged, self._top
        return inner

    def create(self) -> "ResultsFolder":
        try:
            self.runs.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use {self.path} for results ({error.strerror}): choose another folder.") from None
        if not os.access(self.runs, os.W_OK):
            raise InputError(f"Cannot write results to {self.path}: choose another folder.")
        return self

    @contextmanager
    def exclusively(self, part: str = "") -> Iterator[None]:
        """The lock is on the folder itself, so it leaves no file, and it goes when its holder dies."""
        with _opened(self.create().path / part) as folder:
            try:
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"Another bakeoff is using {self.path}: wait, or choose another folder.") from None
            yield

    def read(self, model: type[Model], path: Path) -> Model | None:
        """None for a file that is absent or damaged."""
        self.damaged.pop(path, None)
        try:
            return read_stored(model, path) if path.exists() else None
        except Damaged as error:
            self._name(path, f"is damaged and was left out ({error.why})")
            return None

    def _name(self, path: Path, fault: str) -> None:
        # Notebooks and the report are shared, so this names no path of the machine.
        self.damaged[path] = line = f"{os.path.relpath(path, self._top)} {fault}."
        _say_once(f"In {self._top.name}: {line}", path, path.stat().st_mtime_ns)

    def findings(self) -> FindingsFile:
        return self.read(FindingsFile, self.findings_file) or FindingsFile(findings=[])

    def add_findings(self, new: FindingsFile) -> None:
        # Notebooks run side by side, and each adds its own slice.
        with (self.create().path / ".findings.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            merged = self.findings().updated(new)
            if self.damaged.pop(self.findings_file, None):
                # It may hold live findings, which were paid for.
                kept = self.findings_file.rename(self.path / f"findings.damaged-{os.urandom(4).hex()}.json")
                self._name(kept, "is the damaged findings.json, which a new one replaces")
            write_atomically(self.findings_file, merged.model_dump_json(indent=1) + "\n")

    def record(self, run: str | Path) -> Record | None:
        """By a run's id or its folder. None for a run that did not finish, or whose record is damaged."""
        path = self.runs / run / "run.json"
        if (record := self.read(Record, path)) and record.id != path.parent.name:
            # Its id says where its files are, and where it would be saved.
            self._name(path, "is damaged and was left out (its id is not its folder's name)")
            return None
        return record

    def records(self) -> Iterator[Record]:
        return filter(None, (self.record(path.parent) for path in sorted(self.runs.glob("*/run.json"))))

    def save(self, record: Record) -> None:
        write_atomically(self.runs / record.id / "run.json", record.model_dump_json(indent=1) + "\n")

    def events(self, run: str | Path) -> Iterator[Event]:
        path = self.runs / run / "events.jsonl"
        with suppress(FileNotFoundError), path.open("rb") as lines:
            for line in lines:
                try:
                    yield Event.model_validate_json(line)
                except ValidationError:
                    # The last line of a run that was killed, or is still going, may be cut short.
                    if line.endswith(b"\n") or path.with_name("run.json").exists():
                        self._name(path, "is damaged, and the lines that can't be read were left out")

    def whole_events(self, run: str | Path) -> list[Event] | None:
        """None unless every line can be read, up to the turn's result."""
        path = self.runs / run / "events.jsonl"
        self.damaged.pop(path, None)
        events = list(self.events(run))
        return events if path not in self.damaged and any(event.result for event in events) else None

    def folders_of(self, run_id: str) -> list[Path]:
        """A run's own folder last, since its record is what says that all of them are complete."""
        candidates = (self.runs / f"{run_id}{suffix}" for suffix in ("-audit", "-fix", ""))
        return [folder for folder in candidates if folder.exists()]

    def abandon(self, run_id: str, keep: bool, audit_only: bool = False) -> None:
        """Make way for the run to be done again. A paid one is kept, so that a budget can go on counting it."""
        kept = self.path / "abandoned" / run_id / os.urandom(4).hex()
        for folder in reversed(self.folders_of(f"{run_id}-audit" if audit_only else run_id)):
            if keep:
                kept.mkdir(parents=True, exist_ok=True)
                folder.rename(kept / folder.name)
            else:
                shutil.rmtree(folder)

    def abandoned(self, run_id: str) -> list[Path]:
        """The folders of earlier attempts at the run and at its audit."""
        return list((self.path / "abandoned" / run_id).glob("*/*"))


@cache
def _say_once(line: str, *_file_and_version: object) -> None:
    print(printable(line), file=sys.stderr, flush=True)


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
