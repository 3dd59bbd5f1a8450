"""Finds the quotes in a report's evidence, and the ways to read each without its dress."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bakeoff.logs.reading import comparable

_MAX_READINGS = 40
_BULLET = r"(?:[-*+\u2022]|\d{1,3}[.)])\s+"
_MARKED = re.compile(rf"\s*+(?:{_BULLET})?>(.*)", re.DOTALL)
_FENCE = re.compile(rf"\s*+(?:{_BULLET})?(?P<marked>>\s*)?(?P<bar>`{{3,}}+|~{{3,}}+)\s*+(?P<language>[\w+-]*+)\s*$")
_OUTPUT_LANGUAGES = ("", "text", "txt", "plain", "plaintext", "console", "log", "output", "shell-session", "pytb")
_PROPOSAL = re.compile(r"\b(fix|should|instead|suggest\w*|propos\w+|to reproduce)\b", re.IGNORECASE)
OMISSION = re.compile(r"[\[(<](?:\.{3}|…|snip|truncated)[\])>]|\.{3,}|…")
_NOTE_OF_OMISSION = re.compile(r"\W*+(\d+ )?(more )?(\w+ )?(lines?|omitted|truncated|snip(ped)?)\W*", re.IGNORECASE)
_PAIRS = {"```": "```", "``": "``", "`": "`", "**": "**", "__": "__", "*": "*", "_": "_", '"': '"', "'": "'"}
_PAIRS |= {"\u201c": "\u201d", "\u2018": "\u2019", "«": "»", "==>": "<=="}
_SPAN = re.compile(r'(?<!`)(`{1,3})([^`].{0,2000}?)\1|"([^"]{1,2000})"|\u201c([^\u201d]{1,2000})\u201d|\*\*([^*]+)\*\*')
_STRAIGHT = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")

#: What the excerpt, `grep -n`, `cat -n` or a model puts before a line to say where it is.
LOCATION = re.compile(
    r"[`*\[(]{0,3}(?:[\w./\\@-]{1,300}+(?::L?\d+(?:[-:]\d+)?|,? \(?lines? \d+(?:-\d+)?)|(?:L|[Ll]ine )\d+)"
    r"[`*\])]{0,3}(?::|\s)(?:\*\*(?=\s))?\s*+(?:[-\u2013\u2014]\s)?"
    r"|\d+(?::|\t|\u2192| ?\||  )"
)
# Only words that say where a line is from. Any other label, such as `TimeoutError:`, is part of the claim.
_SOURCE = (
    r"(?:(?:the|from|in|at|on|my|ci|logs?|excerpt|lines?|(?:re-?)?runs?|local(?:ly)?|attempt|output|stdout|stderr|"
    r"first|second|third|all|times|git|diff|show|blame|commit|parent|head|x?\d+x?|[0-9a-f]{7,40})\b[ ,#~^/-]{0,3}){1,6}"
)
_LEAD_INS = (
    re.compile(rf">|{_BULLET}|\$ "),
    LOCATION,
    re.compile(rf"\*{{0,2}}(?:[\[(]{_SOURCE}[\])]:?|{_SOURCE}\*{{0,2}}:)\*{{0,2}}\s", re.IGNORECASE),
)
_AFTERTHOUGHT = re.compile(rf"\s(?:[\[(]{_SOURCE}[\])]\.?$|(?:<--?|\u2190)\s)", re.IGNORECASE)


@dataclass(frozen=True)
class Quote:
    text: str
    #: Put forward as a quote, after `>` or in a fence of output, so it must be real. Otherwise it may be just prose.
    claimed: bool


@dataclass(frozen=True)
class Reading:
    """What one line must hold, in this order, for a quote to be real."""

    text: str
    fragments: tuple[str, ...]
    #: Long enough to show something on its own.
    substantial: bool
    #: So short that it is inside many lines, and has to be all of one.
    whole_line: bool


def find(evidence: str) -> list[Quote]:
    return list(dict.fromkeys(quote for quote in _quotes(evidence) if _says_something(quote.text)))


def _quotes(evidence: str) -> Iterator[Quote]:
    if "\n" not in evidence and "\\n>" in evidence:  # The model escaped its line breaks twice.
        evidence = evidence.replace("\\n", "\n")
    bar, holds_output, previous = "", False, ""
    for line in evidence.split("\n"):
        fence = _FENCE.match(line)
        if fence and not bar:
            is_output = fence["language"].lower() in _OUTPUT_LANGUAGES and not _PROPOSAL.search(previous[-60:])
            bar, holds_output = fence["bar"], is_output
        elif fence and fence["bar"].startswith(bar):
            bar = ""
        elif marked := _MARKED.match(line):
            yield Quote(marked[1].strip(), claimed=True)
        elif bar:
            yield Quote(line.strip(), claimed=holds_output)
        else:
            spans = [span[span.lastindex or 0] for span in _SPAN.finditer(line)]
            yield from (Quote(text.strip(), claimed=False) for text in (*spans, line.partition(": ")[2], line))
        previous = line.strip() or previous


def _says_something(text: str) -> bool:
    is_a_gap = OMISSION.search(text) and _NOTE_OF_OMISSION.fullmatch(text)
    return _weight(comparable(text)) > 0 and not is_a_gap


def readings(quote: Quote) -> list[Reading]:
    """The text as it stands comes first, since a real line may itself look dressed or shortened."""
    # With each text: whether it was picked out of a sentence, where a single word is a name and not a quote.
    texts = [(quote.text, not quote.claimed)]
    for text, in_prose in texts:
        for plainer, cut_short in _undressed(text):
            entry = (plainer.strip(), in_prose or cut_short)
            if entry[0] and entry not in texts and len(texts) < _MAX_READINGS:
                texts.append(entry)
    found = (_reading(text, parts, in_prose) for text, in_prose in texts for parts in ([text], OMISSION.split(text)))
    return list(dict.fromkeys(reading for reading in found if reading.fragments))


def _undressed(text: str) -> Iterator[tuple[str, bool]]:
    """The text less one layer of dress, in each possible way, and whether a sentence was cut off behind it."""
    for lead_in in _LEAD_INS:
        if found := lead_in.match(text):
            yield text[found.end() :], False
    if found := _AFTERTHOUGHT.search(text):
        yield text[: found.start()], False
    if opening := next((mark for mark in _PAIRS if text.startswith(mark)), None):
        inner, closing = text[len(opening) :], _PAIRS[opening]
        for quoted, closed, rest in (inner.partition(closing), inner.rpartition(closing)):
            # What goes on with another piece of quotation is no commentary: both must be in the one line.
            goes_on = OMISSION.sub("", rest).lstrip().startswith(tuple(_PAIRS)) or rest[:1].isalnum()
            if closed and not goes_on:
                yield quoted, bool(re.match(r"[\s:,]*\w", rest))
    yield re.sub(r"\*\*|`", "", text), False
    yield re.sub(r'\\([_*`"\[\]<>|\\])', r"\1", text).translate(_STRAIGHT), False


def _reading(text: str, parts: list[str], in_prose: bool) -> Reading:
    fragments = tuple(filter(None, map(comparable, parts)))
    longest = max(parts, key=lambda part: _weight(comparable(part)))
    weight, words = _weight(comparable(longest)), len(longest.split())
    substantial = weight >= 8 if words > 1 else weight >= 12 and not in_prose
    return Reading(text, fragments, substantial, whole_line=weight < 4 or (in_prose and words == 1))


def _weight(text: str) -> int:
    return sum(map(str.isalnum, text))
