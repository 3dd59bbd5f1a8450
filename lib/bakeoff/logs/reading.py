"""Reading CI logs: refusing bad ones, cleaning their lines, and checking quotes against them.

A log can have tens of millions of lines, so the work is done on blocks of text, not line by line.
"""

import re
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from bakeoff.core.errors import InputError
from bakeoff.core.masking import mask
from bakeoff.logs.formats import as_text_file, open_text

BLOCK_CHARS = 1_000_000
ELLIPSIS = "…"
_LONGEST_SECRET = 20_000

# Each pattern starts with a literal, which `re` finds far faster than it tries `^` or an alternation at every position.
_COLOUR = re.compile(
    r"""\x1b(?:
        \[8mha:[\w+/=]{0,20000}+\x1b\[0m  # Jenkins hides its own notes in the text
      | \[[0-?]{0,64}+[@-~]
      | [\]_P][^\x07\x1b\n]{0,2000}+(?:\x07|\x1b\\)  # links, titles, and Buildkite's timestamps
      | \([AB0] | [78=>]
    )""",
    re.VERBOSE,
)
_GITLAB_SECTION = re.compile(r"section_(?:start|end):\d{1,12}:[\w.-]{1,200}+(?:\[[^\]\n]{0,200}+\])?(?:\r|(?=\n)|\Z)")
# gh spells ESC as `^[`. Only the usual final letters count, because a regex such as `^[[:alpha:]]` looks much the same.
_SPELLED_COLOUR = re.compile(r"\^\[\[[0-9;?]{0,64}+[mKGJAhl]")
_UNFINISHED_COLOUR = re.compile(r"(?:\x1b|\^\[?)(?:\[[0-?]{0,64})?\Z")
_PREFIX = re.compile(
    r"""\n(?=[^\n]{6})(?:
        (?:[^\t\n]{0,300}+\t[^\t\n]{0,300}+\t)? \d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?Z
        (?:(?<=\.\d{6}Z)[ ][0-9a-f]{2}[OE](?:[ +]|(?!\S)) | [ ] | (?!\S))  # GitLab adds the stream
      | \[\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?Z\](?:[ ]|(?!\S))  # Jenkins and Buildkite
      | \d\d:\d\d:\d\d[ ][ ]  # Jenkins's console page
        # With no timestamp, only GitHub's own step names tell a prefix from output with tabs, such as go test's.
      | [^\t\n]{1,300}+\t(?:UNKNOWN[ ]STEP|Run[ ][^\t\n]{1,300}+)\t
    )""",
    re.VERBOSE,
)
_MEMBER_HEADING = re.compile(r"==> [^\n]{1,1000} <==\n")
_OVERWRITTEN = re.compile(r"\n[^\n]*\r(?=[^\S\r\n]*+\S)")
_BLANK_REDRAWS = re.compile(r"\r[^\n]*")
# The last three are the Unicode line and paragraph separators and the byte-order mark.
_CONTROLS = [
    chr(code) for code in (*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF) if chr(code) not in "\t\n\r"
]


def check_log(path: Path) -> None:
    """Raise InputError unless `path` is a readable log of at most 500 MB with some text in it."""
    with checked_text(path):
        pass


@contextmanager
def checked_text(path: Path) -> Iterator[Path]:
    """The checked log as a file of UTF-8 lines, for a caller that reads it more than once."""
    name = repr(str(path))
    with ExitStack() as cleanup:
        try:
            if not stat.S_ISREG(path.stat().st_mode):
                raise InputError(
                    f"The log {name} is not a regular file: save the failed job's log as one and give that."
                )
            text = cleanup.enter_context(as_text_file(path))
            has_text = any(_says_something(piece) for piece in _plain_pieces(text))
        except FileNotFoundError:
            raise InputError(
                f"The log {name} does not exist: check the path, or save one with `gh run view --log-failed`."
            ) from None
        except OSError as error:
            raise InputError(
                f"The log {name} can't be read ({error.strerror}): check its path and permissions."
            ) from None
        if not has_text:
            raise InputError(
                f"The log {name} is empty: `gh run view --log-failed` sometimes prints nothing, "
                "so try `gh run view --log` or download the log from the run's page."
            )
        yield text


def copy_as_text(log: Path, target: Path, hide: Callable[[str], str] = mask) -> Path:
    """Write the log as the UTF-8 text that we read, with its secrets masked and the line numbers of the excerpt."""
    with as_text_file(log) as plain, open_text(plain) as text, target.open("w", encoding="utf-8", newline="") as copy:
        copy.writelines(map(hide, _with_whole_secrets(text)))
    return target


def _with_whole_secrets(log: TextIO) -> Iterator[str]:
    """The log in pieces, each cut before a private key, or else at the end of a line, or else of a word."""
    held_back = ""
    while fresh := log.read(BLOCK_CHARS):
        piece = held_back + fresh
        cuts = (piece.rfind(mark, -_LONGEST_SECRET) for mark in ("-----BEGIN", "\n", " "))
        cut = next((cut for cut in cuts if cut >= 0), len(piece))
        held_back = piece[cut:]
        yield piece[:cut]
    yield held_back


def clean(line: str) -> str:
    """The line without CI prefix, colour codes and control characters. A progress bar keeps its last state."""
    text = _without_prefixes(_plain(line))
    if "\r" in text:
        text = _OVERWRITTEN.sub("\n", "\n" + text.replace("\r\n", "\n"))[1:]
        text = _BLANK_REDRAWS.sub("", text)
    return text.removesuffix("\n")


def lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line's number, as an editor counts, and its cleaned text."""
    return lines_of(blocks(path))


def lines_of(raw_blocks: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for first_number, block in raw_blocks:
        yield from enumerate(clean(block + "\n").split("\n"), first_number)


def blocks(path: Path) -> Iterator[tuple[int, str]]:
    """The `text_blocks` of a log in any format."""
    with as_text_file(path) as text:
        yield from text_blocks(text)


def text_blocks(path: Path) -> Iterator[tuple[int, str]]:
    """Runs of whole, uncleaned lines joined by LF, each run with the number of its first line.

    A line longer than BLOCK_CHARS may lose its middle, which is what bounds the memory.
    """
    number = 1
    with open_text(path) as log:
        while block := log.read(BLOCK_CHARS):
            if not block.endswith("\n"):
                block += _rest_of_line(log)
            block = block.removesuffix("\n")
            yield number, block
            number += block.count("\n") + 1


def comparable(text: str) -> str:
    """The form in which quotes are compared: no CI prefix, colour codes, control characters or spacing."""
    return "".join(_without_prefixes(_plain(text)).split())


def missing_quotes(path: Path, quotes: Iterable[str]) -> list[str]:
    """The quotes, in order, that are inside no line of the log. A quote with no text in it counts as missing."""
    forms = [(quote, comparable(quote)) for quote in quotes]
    sought = {form for _, form in forms if form}
    found: set[str] = set()
    overlap = max(map(len, sought), default=0)
    window = ""
    # The log keeps its prefixes here, so a quote also matches with part of one, or with its tabs turned into spaces.
    for piece in _plain_pieces_of_log(path):
        if found == sought:
            break
        # NUL, which plain text never has, stands in for LF so that no quote can match across two lines.
        window = window[-overlap:] + "".join(piece.replace("\n", "\0").split())
        found.update([form for form in sought - found if form in window])
    return [quote for quote, form in forms if form not in found]


def _says_something(piece: str) -> bool:
    return bool(_MEMBER_HEADING.sub("", _without_prefixes(piece)).strip())


def _plain_pieces_of_log(path: Path) -> Iterator[str]:
    with as_text_file(path) as text:
        yield from _plain_pieces(text)


def _rest_of_line(log: TextIO) -> str:
    """Read to the end of the line, and return at most its next and its last BLOCK_CHARS characters."""
    start = piece = log.readline(BLOCK_CHARS)
    end, length = "", 0
    while piece and not piece.endswith("\n"):
        piece = log.readline(BLOCK_CHARS)
        end = (end + piece)[-BLOCK_CHARS:]
        length += len(piece)
    return start + (ELLIPSIS if length > len(end) else "") + end


def _plain_pieces(path: Path) -> Iterator[str]:
    """The whole log without colour codes and control characters, in pieces that may end inside a line."""
    held_back = ""
    with open_text(path) as log:
        while fresh := log.read(BLOCK_CHARS):
            piece = held_back + fresh + log.readline(BLOCK_CHARS)
            unfinished = _UNFINISHED_COLOUR.search(piece[-70:])
            held_back = unfinished[0] if unfinished else ""
            yield _plain(piece.removesuffix(held_back))
    yield _plain(held_back)


def _plain(text: str) -> str:
    text = _SPELLED_COLOUR.sub("", _COLOUR.sub("", text))
    if not text.isprintable():
        for control in _CONTROLS:
            if control in text:
                text = text.replace(control, "")
    return text


def _without_prefixes(text: str) -> str:
    if "\t" not in text and ":" not in text:
        return text
    return _GITLAB_SECTION.sub("", _PREFIX.sub("\n", "\n" + text)[1:])
