"""Reading CI logs: refusing bad ones, cleaning their lines, and checking quotes against them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from bakeoff.errors import InputError

MAX_LOG_BYTES = 500_000_000

_PREFIX = re.compile(r"(?:[^\t]{0,300}\t[^\t]{0,300}\t)?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?Z ?")
_NOISE = re.compile(r"(?:\x1b|\^\[)\[[0-9;?]{0,40}[A-Za-z]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufeff]")


def check_log(path: Path) -> None:
    """Raise InputError unless `path` is a readable log with something in it."""
    if not path.is_file():
        raise InputError(f"The log {path} is not a file: give the path of a saved CI log.")
    if path.stat().st_size > MAX_LOG_BYTES:
        raise InputError(f"The log {path} is over 500 MB: give only the failed job's log.")
    try:
        if not any(text for _, text in lines(path)):
            raise InputError(
                f"The log {path} is empty: `gh run view --log-failed` sometimes prints nothing, so try --log."
            )
    except OSError as error:
        raise InputError(f"The log {path} can't be read ({error.strerror}): check its permissions.") from error


def clean(line: str) -> str:
    """The line without its CI prefix, colour codes and control characters."""
    line = _NOISE.sub("", line)
    if prefix := _PREFIX.match(line):
        line = line[prefix.end() :]
    return line.rstrip().rpartition("\r")[2]


def lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line's number, as an editor counts, and its cleaned text."""
    with path.open(encoding="utf-8", errors="replace", newline="\n") as log:
        yield from enumerate(map(clean, log), 1)


def comparable(text: str) -> str:
    """The form in which quotes are compared."""
    return "".join(clean(text).split())


def missing_quotes(path: Path, quotes: Iterable[str]) -> list[str]:
    """The quotes that are in no line of the log."""
    missing = {quote: comparable(quote) for quote in quotes}
    for _, text in lines(path):
        line = comparable(text)
        missing = {quote: form for quote, form in missing.items() if not form or form not in line}
    return list(missing)
