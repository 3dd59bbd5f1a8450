"""Which job wrote each part of a log that holds several, and how that job ended."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bakeoff.logs import reading
from bakeoff.logs.formats import MAX_MEMBERS

# gh starts each line with the job and the step. A file of an archive starts with the heading that we gave it.
_GH_LINE = r"([^\t\n]{1,300}+)\t(?:UNKNOWN STEP\t|[^\t\n]{0,300}+\t\ufeff?\d{4}-\d\d-\d\dT)"
_HEADING = r"==> ([^\n]{1,1000}) <==(?=\n|\Z)"
_ERROR = "##[error]"


@dataclass
class Part:
    """A run of lines from one job."""

    first: int
    #: None for lines before any job's.
    name: str | None
    #: Whether its first line is a heading already.
    headed: bool = False
    #: The numbers of its last line, and of the last one in which the CI service reports an error.
    last: int = 0
    last_error: int | None = None


def parts(text: Path) -> list[Part]:
    found = [Part(1, None)]
    for first_number, block in reading.text_blocks(text):
        block, start, number = "\n" + block, 0, first_number
        for position, following in _changes(block, found):
            part, error = found[-1], block.rfind(_ERROR, start, position)
            if error >= 0:
                part.last_error = number + block.count("\n", start, error) - 1
            start, number = position, number + block.count("\n", start, position)
            part.last = number - 1
            if following:
                following.first = number
                found.append(following)
    return found


def _changes(block: str, found: list[Part]) -> Iterator[tuple[int, Part | None]]:
    """The line break before each new part, and at last the block's end."""
    position, marked = 0, "\t" in block or "\n==> " in block
    while marked and len(found) <= MAX_MEMBERS:
        current = re.escape(found[-1].name or "")
        if not (change := re.compile(rf"\n(?!{current}\t)(?:{_HEADING}|{_GH_LINE})").search(block, position)):
            break
        yield change.start(), Part(0, change[1] or change[2], headed=bool(change[1]))
        position = change.end()
    yield len(block), None
