"""The results folder."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import ValidationError

from bakeoff.core.errors import InputError
from bakeoff.core.events import Event
from bakeoff.core.findings import FindingsFile
from bakeoff.core.paths import typed_path
from bakeoff.core.record import Record
from bakeoff.core.stored import Damaged, read_stored, write_atomically


def default_folder() -> Path:
    """JupyterLab starts a kernel in the notebook's own folder, and the command line is used one above it."""
    here = Path.cwd()
    return (here.parent if here.name == "notebooks" else here) / "results"


class ResultsFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = typed_path(path).absolute()
        self.runs = self.path / "runs"
        self.findings_file = self.path / "findings.json"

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

    def findings(self) -> FindingsFile:
        return FindingsFile.read(self.findings_file) if self.findings_file.exists() else FindingsFile(findings=[])

    def add_findings(self, new: FindingsFile) -> None:
        # Notebooks run side by side, and each adds its own slice.
        with (self.create().path / ".findings.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            write_atomically(self.findings_file, self.findings().updated(new).model_dump_json(indent=1) + "\n")

    def record(self, run_id: str) -> Record | None:
        """None for a run that did not finish, or whose record is damaged."""
        return record_in(self.runs / run_id)

    def records(self, damaged: list[str] | None = None) -> Iterator[Record]:
        """A record that can't be read is left out, and a line about it is added to `damaged`."""
        for path in sorted(self.runs.glob("*/run.json")):
            try:
                yield read_stored(Record, path)
            except Damaged:
                if damaged is not None:
                    damaged.append(f"runs/{path.parent.name}/run.json is damaged and was left out.")

    def save(self, record: Record) -> None:
        write_atomically(self.runs / record.id / "run.json", record.model_dump_json(indent=1) + "\n")

    def events(self, run_id: str) -> Iterator[Event]:
        return events_in(self.runs / run_id)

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


def record_in(folder: Path) -> Record | None:
    with suppress(Damaged):
        return read_stored(Record, folder / "run.json") if (folder / "run.json").exists() else None
    return None


def events_in(folder: Path) -> Iterator[Event]:
    with suppress(FileNotFoundError), (folder / "events.jsonl").open("rb") as lines:
        for line in lines:
            # The last line of a killed run may be cut short.
            with suppress(ValidationError):
                yield Event.model_validate_json(line)


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
