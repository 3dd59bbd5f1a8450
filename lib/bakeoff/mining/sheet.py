"""The CSV file that found cases go to, with their logs and made-up histories in a folder beside it."""

import csv
import io
import os
from pathlib import Path

from bakeoff.cases.case import Case
from bakeoff.cases.casefile import FORMULA, MAX_FILE_BYTES, OPTIONAL_COLUMNS, REQUIRED_COLUMNS
from bakeoff.core.errors import InputError
from bakeoff.core.paths import typed_path
from bakeoff.core.stored import write_atomically

_COLUMNS = (*REQUIRED_COLUMNS, *OPTIONAL_COLUMNS)


class Sheet:
    """A file that an earlier search wrote is continued, with its rows as they stand. Any other is left alone."""

    def __init__(self, path: Path) -> None:
        self.path = typed_path(path).resolve()
        if self.path.suffix.lower() != ".csv" or self.path.is_dir():
            raise InputError(f"--out names the CSV file to write, such as cases.csv, and not {path}.")
        self.folder = self.path.with_name(f"{self.path.stem}-files")
        above = next(folder for folder in self.folder.parents if folder.exists())
        if not (above.is_dir() and os.access(above, os.W_OK)) or self.folder.is_file():
            raise InputError(f"Nothing can be written to {self.folder}: choose another --out.")
        self.ids = {row[0] for row in list(csv.reader(io.StringIO(self._text())))[1:] if any(row)}

    def _text(self) -> str:
        if not self.path.exists():
            return _line(_COLUMNS)
        try:
            text = self.path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            text = ""
        if not text.startswith(_line(_COLUMNS)):
            raise InputError(f"{self.path} exists, and is not as `bakeoff cases` left it: choose another --out.")
        return text.removesuffix("\n") + "\n"

    def log(self, case_id: str) -> Path:
        return self.folder / "logs" / f"{case_id}.log"

    def add(self, case: Case) -> None:
        values = [getattr(case, column) for column in _COLUMNS]
        cells = [os.path.relpath(v, self.path.parent) if isinstance(v, Path) else v or "" for v in values]
        # Without the byte order mark, Excel would misread every accent.
        text = f"\ufeff{self._text()}{_line(tuple(cells))}"
        if len(text.encode()) > MAX_FILE_BYTES:
            raise InputError(f"{self.path} has reached the limit of 1 MB. Its rows are kept.")
        write_atomically(self.path, text)
        self.ids.add(case.id)


def _line(cells: tuple[str, ...]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(f"'{cell}" if FORMULA.match(cell) else cell for cell in cells)
    return text.getvalue()
