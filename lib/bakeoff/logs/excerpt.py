"""Choosing the lines of a CI log that an agent is shown first.

One pass finds the lines that report trouble. They are ranked, a second pass reads the neighbours of the best, and
the highest scores fill the excerpt.
"""

import tempfile
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, compress, count, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from bakeoff.isolation.redact import Redactor
from bakeoff.logs import jobs, reading
from bakeoff.logs import signals as log_signals
from bakeoff.logs.signals import Kind

MAX_LINES = 200
MAX_BYTES = 40_000
_LINE_CHARS = 500
_MOST_JOB_ENDINGS = 30
# Classifying is the slow step, so a log of any size gets about this much of it, shared evenly among its blocks.
_CLASSIFIED_CHARS = 1_500_000
_CHARS_CHARGED_PER_LINE = 50
_STEP_START = "##[group]Run "
_GROUP_END = "##[endgroup]"

_Item = TypeVar("_Item")


class _Reach(NamedTuple):
    """A kind of line's score, and how many lines before and after it tend to explain it."""

    score: float
    before: int
    after: int


_REACH = {
    Kind.STEP_FAILED: _Reach(100, before=40, after=4),
    Kind.FAILED_TEST: _Reach(90, before=4, after=24),
    Kind.ERROR: _Reach(90, before=8, after=14),
    Kind.SUMMARY: _Reach(85, before=6, after=6),
    Kind.ENVIRONMENT: _Reach(70, before=3, after=3),
    Kind.JOB_NAME: _Reach(60, before=0, after=0),
    Kind.MENTION: _Reach(35, before=2, after=3),
}
_JOB_ENDING = _Reach(100, before=0, after=0)
_COMMAND = _Reach(55, before=0, after=8)
# Spare room goes to whatever is new in the run-up to the last failure, and only then to the clean-up after it.
_RUN_UP = _Reach(20, before=3 * MAX_LINES, after=0)
_LOG_END = _Reach(2, before=MAX_LINES, after=0)
# With no marker of a failed step, the end of the log is the best guess at where it stopped.
_UNMARKED_LOG_END = _Reach(70, before=60, after=0)


class _Signal(NamedTuple):
    number: int
    kind: Kind
    shape: str


class _Survey(NamedTuple):
    signals: list[_Signal]
    step_starts: list[int]
    last_number: int


def excerpt(path: Path) -> str:
    """At most 200 lines and 40 kB of the log, in order, each as `N: text` under its job's name, with secrets masked.

    A log that fits is given whole.
    """
    hide = Redactor().hide
    with reading.checked_text(path) as text, tempfile.TemporaryDirectory(prefix="bakeoff-log-") as folder:
        # Before, as a line that is cut may keep half a token; and after, as cleaning may put one together.
        return hide(_excerpt(reading.copy_as_text(text, Path(folder, "masked"), hide)))


def _excerpt(path: Path) -> str:
    parts = jobs.parts(path)
    opening = dict(islice(_lines_that_could_fit(path), MAX_LINES + 1))
    whole = _fitting(opening, opening, parts)
    if all((number, 1) in whole for number in opening):
        return "\n".join(whole.values())

    anchors = _job_endings(path, parts) + _anchors(_survey(path))
    texts = _read(path, {near for number, reach in anchors for near in _neighbourhood(number, reach)})
    return "\n".join(_fitting(_best_first(anchors, texts), texts, parts).values())


def _fitting(numbers: Iterable[int], texts: dict[int, str], parts: list[jobs.Part]) -> dict[tuple[int, int], str]:
    """As many of these lines as fit, each with the heading of its job, by their place in the log."""
    chosen: dict[tuple[int, int], str] = {}
    room = MAX_BYTES
    for number in numbers:
        part = parts[bisect_right(parts, number, key=lambda part: part.first) - 1]
        new = {(number, 1): _numbered(number, texts[number])}
        if part.name:
            # An archive's heading is a line of the log. One for gh's prefix goes before the job's first line.
            new[part.first, int(part.headed)] = _numbered(part.first, f"==> {reading.clean(part.name)} <==")
        new = {place: line for place, line in new.items() if place not in chosen}
        if len(chosen) + len(new) <= MAX_LINES and (size := sum(map(_size, new.values()))) <= room:
            chosen |= new
            room -= size
    return dict(sorted(chosen.items()))


def _job_endings(path: Path, parts: list[jobs.Part]) -> list[tuple[int, _Reach]]:
    """How each of several jobs ended. Where there are too many, those that ended unlike the rest come first."""
    by_job: dict[str, list[jobs.Part]] = defaultdict(list)
    for part in parts:
        if part.name:
            # An archive may have a folder for each job, with a file for each step.
            by_job[(part.headed and part.name.rpartition("/")[0]) or part.name].append(part)
    if len(by_job) < 2:
        return []
    endings = {max(part.last_error or 0 for part in own) or own[-1].last for own in by_job.values()}
    shapes = {number: log_signals.shape(text) for number, text in _read(path, endings).items()}
    alike = Counter(shapes.values())
    rarest_first = sorted(shapes, key=lambda number: (alike[shapes[number]], number))
    return [(number, _JOB_ENDING) for number in rarest_first[:_MOST_JOB_ENDINGS]]


def _lines_that_could_fit(path: Path) -> Iterator[tuple[int, str]]:
    """The log's lines, up to and including the first that is too long for any excerpt."""
    for number, text in reading.lines_of(reading.text_blocks(path)):
        yield number, text
        if len(text) > MAX_BYTES:
            return


def _numbered(number: int, text: str) -> str:
    return f"{number}: {text}"


def _size(line: str) -> int:
    return len(line.encode()) + len("\n")


def _shown(raw_line: str) -> str:
    """The cleaned line; of a long one, the start and either its first sign of trouble or its end."""
    text = reading.clean(raw_line)
    if len(text) <= _LINE_CHARS:
        return text
    half = _LINE_CHARS // 2
    trouble = log_signals.first_trouble(text)
    if trouble < half:
        return text[: _LINE_CHARS - 100] + reading.ELLIPSIS + text[-100:]
    start = max(half, min(trouble - 40, len(text) - half))
    gap = reading.ELLIPSIS if start > half else ""
    return text[:half] + gap + text[start : start + half] + (reading.ELLIPSIS if start + half < len(text) else "")


def _survey(path: Path) -> _Survey:
    size = max(path.stat().st_size, 1)
    signals, step_starts, last_number = [], [], 0
    for first_number, block in reading.text_blocks(path):
        raw_lines = block.split("\n")
        last_number = first_number + len(raw_lines) - 1
        allowance = _CLASSIFIED_CHARS * max(len(block), min(size, reading.BLOCK_CHARS)) // size
        most_lines = allowance // _CHARS_CHARGED_PER_LINE + 1
        scripts = list(islice(_echoed_scripts(block), most_lines))
        starts = [script.start for script in scripts]
        step_starts += [first_number + start for start in starts]
        for index in _suspects(block, most_lines):
            text = _shown(raw_lines[index])
            step = bisect_right(starts, index)
            echoed = step > 0 and index in scripts[step - 1]
            if not echoed and (kind := log_signals.classify(text)):
                signals.append(_Signal(first_number + index, kind, log_signals.shape(text)))
            allowance -= _CHARS_CHARGED_PER_LINE + len(text)
            if allowance <= 0:
                break
    return _Survey(sorted(signals), step_starts, last_number)


def _echoed_scripts(block: str) -> Iterator[range]:
    """The indexes of the lines where GitHub echoes each step's source, whose `echo error` has not happened."""
    index = position = 0
    for before, step in _steps(block):
        index += block.count("\n", position, before)
        position = before
        script, ended, _ = step.partition(_GROUP_END)
        yield range(index, index + (script.count("\n") if ended and "##[error]" not in script else 0))


def _steps(block: str) -> Iterator[tuple[int, str]]:
    start = block.find(_STEP_START)
    while start >= 0:
        following = block.find(_STEP_START, start + 1)
        yield start, block[start : following if following >= 0 else None]
        start = following


def _suspects(block: str, limit: int) -> list[int]:
    """The indexes of at most `limit` lines that have a keyword, in the order in which to classify them.

    Rare keywords go first and repeats go last, so that a flood of one error does not hide another.
    """
    # Dropping digits makes repeats equal, but `0 failed` has to stay apart from `1 failed`.
    shapes = block.encode().lower().replace(b" 0 ", b" zero ").translate(None, b"0123456789").split(b"\n")
    distinct = b"\n" + b"\n".join(dict.fromkeys(shapes)) + b"\n"
    frequency = {word: distinct.count(word) for word in map(str.encode, log_signals.KEYWORDS)}
    rarest_first = sorted(filter(frequency.__getitem__, frequency), key=frequency.__getitem__)
    places: dict[bytes, list[int]] = {}
    for shape in chain.from_iterable(_lines_with(word, distinct) for word in rarest_first):
        places[shape] = []
        if len(places) == limit:
            break
    if not places:
        return []
    for index in compress(count(), map(places.__contains__, shapes)):
        places[shapes[index]].append(index)
    turns = (
        (turn, rarity, index)
        for rarity, indexes in enumerate(places.values())
        for turn, index in enumerate(islice(_ends_first(indexes), 2 + limit // len(places)))
    )
    # A shape's first and last occurrence share a turn: a summary repeats the failure at the end.
    return [index for _, _, index in sorted(turns, key=lambda entry: (entry[0] // 2, entry[1]))[:limit]]


def _lines_with(word: bytes, text: bytes) -> Iterator[bytes]:
    """The lines with `word` in them, of a text that starts and ends with LF."""
    end = 0
    while (found := text.find(word, end)) >= 0:
        end = text.index(b"\n", found)
        yield text[text.rindex(b"\n", 0, found) + 1 : end]


def _anchors(survey: _Survey) -> list[tuple[int, _Reach]]:
    """The lines to build the excerpt round: the best signals, the failed steps' commands, and the end of the log."""
    failed_steps = [signal.number for signal in survey.signals if signal.kind is Kind.STEP_FAILED]
    by_kind = defaultdict(list)
    for signal in survey.signals:
        by_kind[signal.kind].append(signal)

    anchors = []
    for kind, signals in by_kind.items():
        relevance = {signal.number: _relevance(signal, failed_steps, survey.step_starts) for signal in signals}
        for number, weight in _weights(signals, relevance):
            anchors.append((number, _REACH[kind]._replace(score=_REACH[kind].score * weight)))
    anchors = sorted(anchors, key=lambda anchor: -anchor[1].score)[: 2 * MAX_LINES]

    steps = {bisect_right(survey.step_starts, number) for number in failed_steps} - {0}
    anchors += [(survey.step_starts[step - 1], _COMMAND) for step in islice(_ends_first(sorted(steps)), 4)]
    anchors.append((survey.last_number, _LOG_END))
    anchors.append((failed_steps[-1], _RUN_UP) if failed_steps else (survey.last_number, _UNMARKED_LOG_END))
    return anchors


def _relevance(signal: _Signal, failed_steps: list[int], step_starts: list[int]) -> float:
    """Lower for trouble in a step that went on to succeed, or in the clean-up after the last failure."""
    if not failed_steps or signal.kind is Kind.JOB_NAME:
        return 1.0
    following = bisect_left(failed_steps, signal.number)
    if following == len(failed_steps):
        return 0.4
    same_step = bisect_right(step_starts, signal.number) == bisect_right(step_starts, failed_steps[following])
    return 1.0 if same_step else 0.6


def _weights(signals: list[_Signal], relevance: dict[int, float]) -> Iterator[tuple[int, float]]:
    """Weights for signals of one kind: each further one adds less, and a repeat of a shape adds much less."""
    repeats: Counter[str] = Counter()
    novelty = {}
    for signal in _ends_first(signals):
        novelty[signal.number] = relevance[signal.number] / (1 + 0.5 * repeats[signal.shape])
        repeats[signal.shape] += 1
    for rank, number in enumerate(sorted(novelty, key=lambda number: -novelty[number])):
        yield number, novelty[number] / (1 + rank / 15)


def _ends_first(items: list[_Item]) -> Iterable[_Item]:
    """First, last, second, second last...: the first failure is the cause, and the last ones are the verdict."""
    return islice(chain.from_iterable(zip(items, reversed(items), strict=True)), len(items))


def _neighbourhood(number: int, reach: _Reach) -> range:
    return range(max(1, number - reach.before), number + reach.after + 1)


def _read(path: Path, numbers: set[int]) -> dict[int, str]:
    texts = {}
    for first_number, block in reading.text_blocks(path):
        block_numbers = range(first_number, first_number + block.count("\n") + 1)
        if wanted := [number for number in numbers if number in block_numbers]:
            raw_lines = block.split("\n")
            texts.update({number: _shown(raw_lines[number - first_number]) for number in wanted})
    return texts


def _best_first(anchors: list[tuple[int, _Reach]], texts: dict[int, str]) -> list[int]:
    """The numbers of the anchors and their neighbours. A neighbour's score fades with distance and repetition."""
    worth = {number: log_signals.worth_as_context(text) for number, text in texts.items()}
    scores = dict.fromkeys(texts, 0.0)
    borrowed: dict[int, float] = defaultdict(float)
    for number, reach in anchors:
        scores[number] = max(scores[number], reach.score)
        for near in _neighbourhood(number, reach):
            if near != number and near in texts:
                span = reach.before if near < number else reach.after
                fading = 0.7 - 0.45 * abs(near - number) / span
                borrowed[near] = max(borrowed[near], reach.score * fading * worth[near])

    repeats: Counter[str] = Counter()
    for number in sorted(borrowed, key=lambda number: (-borrowed[number], number)):
        shape = log_signals.shape(texts[number])
        scores[number] = max(scores[number], borrowed[number] / (1 + 0.5 * repeats[shape]))
        repeats[shape] += 1
    return sorted(scores, key=lambda number: (-scores[number], number))


def log_excerpt(log: Path) -> str:
    """Made once for all the SDKs and repeats that share a log."""
    status = log.stat()
    return _cached(log, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=32)
def _cached(log: Path, _size: int, _modified: int) -> str:
    return excerpt(log)
