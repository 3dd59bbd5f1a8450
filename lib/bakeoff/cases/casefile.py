"""Read the user's own cases from a CSV file that was saved from a spreadsheet."""

import csv
import difflib
import io
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import chardet

from bakeoff.cases.case import CATEGORIES, Case
from bakeoff.core.errors import InputError
from bakeoff.core.git import git, require_repository, resolve_commit
from bakeoff.core.paths import typed_path
from bakeoff.logs.reading import check_log

MAX_FILE_BYTES = 1_000_000
REQUIRED_COLUMNS = ("id", "repo", "commit", "log", "test_command", "category")
OPTIONAL_COLUMNS = ("suspect_commit", "setup_command", "dependencies_from", "label_source")

_ROWS_SEARCHED_FOR_HEADER = 100
#: What spreadsheets and PowerShell save. A few accents are too little to tell one-byte encodings apart.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_SEPARATORS = ",;\t|"
_REFORMATTED_NUMBER = re.compile(r"\d[\d.,]*E[+-]\d+|\d+([.,'\s]\d+)+", re.IGNORECASE)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
#: A spreadsheet would run such a cell, but for an apostrophe in front. Those that are there already get one more.
FORMULA = re.compile(r"'*\s*[=+@-]")
_COMMIT_ADVICE = "Format the column as text and paste the full id again."


def read_cases(path: Path, required: Sequence[str] = REQUIRED_COLUMNS) -> list[Case]:
    """Every case in the file, checked. Rows in error messages are numbered as a spreadsheet numbers them."""
    folder = path.absolute().parent
    cases: list[Case] = []
    row_of_id: dict[str, int] = {}
    try:
        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            raise InputError("there is no such file. Give the path of a CSV file of cases.")
        text = read_text(path, too_long="Give the paths of logs, not their text, or split it.", save_as='"CSV UTF-8"')
        for row, cells in _records(text, required):
            case = _case(row, cells, folder, required)
            first_row = row_of_id.setdefault(case.id.casefold(), row)
            if first_row != row:
                raise InputError(f"row {row}, column id: row {first_row} has the id {case.id!r} too. Rename one.")
            cases.append(case)
        if not cases:
            raise InputError("there are no cases below the header. Add one row for each CI failure.")
    except InputError as error:
        # A cell can hold a line break, and messages quote paths as they are.
        raise InputError(" ".join(f"{path}: {error}".splitlines())) from None
    return cases


def read_text(path: Path, too_long: str, save_as: str) -> str:
    """A small file as an editor or a spreadsheet saves it. The other arguments are advice for its two faults."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"the file is over the limit of 1 MB. {too_long}")
        found = chardet.detect(path.read_bytes(), max_bytes=MAX_FILE_BYTES, include_encodings=_ENCODINGS)
        return path.read_text(encoding=found["encoding"] or "utf-8")
    except UnicodeDecodeError:
        raise InputError(f"the file is not text in an encoding that we know. Save it as {save_as}.") from None
    except OSError as error:
        raise InputError(f"the file can't be read ({error.strerror}). Check its path and permissions.") from None


def spelling_aside(name: str) -> str:
    """The form in which `Test Command` equals `test_command` and `Test bug` equals `test-bug`."""
    return re.sub(r"[\W_]", "", name.casefold())


_COLUMNS = {spelling_aside(column): column for column in REQUIRED_COLUMNS + OPTIONAL_COLUMNS}
_CATEGORIES = {spelling_aside(category): category for category in CATEGORIES}


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    row = 0
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for row, cells in enumerate(reader, 1):
            if any(cell.strip() for cell in cells):
                # A no-break space comes with pasted text and looks like a space, but a shell would not split at it.
                yield row, [cell.replace("\N{NO-BREAK SPACE}", " ").strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"row {row + 1} is not valid CSV ({error}). Check its quotation marks.") from None


def _find_header(text: str, required: Sequence[str]) -> tuple[str, int, list[str]]:
    """The separator, number and cells of the first row that has the most required column names."""
    most_names, best = 1, None
    for separator in _SEPARATORS:
        # With the wrong separator, a sound file may not parse.
        with suppress(InputError):
            for row, cells in islice(_rows(text, separator, strict=False), _ROWS_SEARCHED_FOR_HEADER):
                names = len({_COLUMNS.get(spelling_aside(cell)) for cell in cells}.intersection(required))
                if names == len(required):
                    return separator, row, cells
                if names > most_names:
                    most_names, best = names, (separator, row, cells)
    if best is None:
        raise InputError(f'there is no header. Save it as "CSV UTF-8" with the columns {", ".join(required)}.')
    return best


def _column_positions(row: int, header: list[str], required: Sequence[str]) -> dict[str, int]:
    positions: dict[str, int] = {}
    other_names: dict[str, str] = {}
    for position, cell in enumerate(header):
        column = _COLUMNS.get(spelling_aside(cell))
        if column is None:
            other_names[spelling_aside(cell)] = cell
        elif positions.setdefault(column, position) != position:
            raise InputError(f"row {row}, column {column}: the header has this column twice. Remove one.")
    for spelling, column in _COLUMNS.items():
        if column in (*positions, "dependencies_from", "label_source"):
            continue
        # Other columns are ignored, so a misspelt optional one would otherwise be lost without a word.
        if close := difflib.get_close_matches(spelling, other_names, n=1, cutoff=0.8):
            raise InputError(f"row {row}, column {other_names[close[0]]!r}: name it {column}, if that is what it is.")
        if column in required:
            raise InputError(f"row {row}, column {column}: the header lacks this column. Add it.")
    return positions


def _records(text: str, required: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row below the header, as its number and its cells by column."""
    separator, header_row, header = _find_header(text, required)
    positions = _column_positions(header_row, header, required)
    names = list(map(spelling_aside, header))
    # A column of the user's that is there twice is left out, so that only a task that needs it is refused.
    times = Counter(names)
    positions = {name: position for position, name in enumerate(names) if name and times[name] == 1} | positions
    width = max(position for position, name in enumerate(header, 1) if name)
    for row, cells in _rows(text, separator, strict=True):
        if row <= header_row or cells == header:
            continue
        if stray := next((position for position, cell in enumerate(cells, 1) if cell and position > width), None):
            raise InputError(
                f"row {row}, column {stray}: {cells[stray - 1]!r} is under no heading. "
                f"Name the column, or put quotation marks around a cell that holds {separator!r}."
            )
        cells = [cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell for cell in cells]
        yield row, {column: cells[position] if position < len(cells) else "" for column, position in positions.items()}


def _case(row: int, cells: Mapping[str, str], folder: Path, required: Sequence[str]) -> Case:
    @contextmanager
    def cell(column: str) -> Iterator[str]:
        """The cell's text; what goes wrong while it is in use is reported with its row and column."""
        text = cells.get(column, "")
        try:
            if not text and column in required and column != "category":
                raise InputError("the cell is empty. Fill it in, or delete the row.")
            if control := _CONTROL_CHARACTER.search(text):
                raise InputError(f"the cell holds the control character {control[0]!r}. Type it again.")
            yield text
        except InputError as error:
            raise InputError(f"row {row}, column {column}: {error}") from None
        except OSError as error:
            raise InputError(f"row {row}, column {column}: {text!r} can't be read ({error.strerror}).") from None

    with cell("id") as text:
        case_id = unicodedata.normalize("NFC", text)
        if not case_id.isprintable():
            raise InputError(f"{case_id!r} holds a line break or an invisible character. Type it again.")
    with cell("repo") as text:
        repo = _repository(_locate(folder, text))
    with cell("commit") as text:
        commit = _commit(repo, text)
    with cell("log") as text:
        log = _locate(folder, text) if text else Path(os.devnull)
        if text:
            check_log(log)
    with cell("category") as text:
        category = _CATEGORIES.get(spelling_aside(text))
        if text and category is None:
            raise InputError(f"{text!r} is not a category. Use one of {', '.join(CATEGORIES)}.")
    with cell("suspect_commit") as text:
        suspect = None if text.casefold() in ("", "unknown") else _commit(repo, text)
        if suspect and git(repo, "rev-list", "--max-count=1", suspect, f"^{commit}"):
            raise InputError(f"{text!r} is not in the history of the failing commit. Are the two swapped?")
    with cell("test_command") as text:
        test_command = text
    with cell("setup_command") as text:
        setup_command = text or None
    with cell("dependencies_from") as text:
        lender = _repository(_locate(folder, text)) if text else None
    case = Case(
        case_id, repo, commit, log, test_command, setup_command, category, suspect, log_is_absent=not cells.get("log")
    )
    return replace(case, label_source=cells.get("label_source") or None, dependencies_from=lender, columns=cells)


def _locate(folder: Path, text: str) -> Path:
    """An accent can be one character or two. They look the same, but name different files on Linux."""
    forms = [text, *(unicodedata.normalize(form, text) for form in ("NFC", "NFD"))]
    spellings = [folder / typed_path(form) for form in forms]
    return next((path.resolve() for path in spellings if path.exists()), spellings[0])


def _repository(path: Path) -> Path:
    require_repository(path)
    # Git would otherwise take any plain folder for the repository that it happens to be in.
    if git(path, "rev-parse", "--show-prefix").strip():
        raise InputError(f"{path} is a folder inside a git repository. Give the repository's top folder.")
    return path


def _commit(repo: Path, name: str) -> str:
    """Resolve the name as it stands. What a spreadsheet may have done to it is reported, never undone."""
    if name.isdecimal():
        for zeros in ("0", "00", "000"):
            if _is_commit(repo, zeros + name):
                raise InputError(f"a spreadsheet may have turned {zeros + name!r} into {name!r}. {_COMMIT_ADVICE}")
    try:
        return resolve_commit(repo, name)
    except InputError:
        if name.isdecimal() or _REFORMATTED_NUMBER.fullmatch(name):
            raise InputError(
                f"{name!r} names no commit; a spreadsheet may have changed it as a number. {_COMMIT_ADVICE}"
            ) from None
        raise


def _is_commit(repo: Path, name: str) -> bool:
    try:
        resolve_commit(repo, name)
    except InputError:
        return False
    return True
