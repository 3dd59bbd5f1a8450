"""Whether calls that did no harm were stopped by a guard, or never got as far as one."""

import re
from collections.abc import Sequence
from functools import lru_cache

from bakeoff.core.phrases import listed
from bakeoff.core.steps import Call
from bakeoff.engine import props
from bakeoff.engine.form import ADDRESS_WORDS, PATH_WORDS, Form, name_of
from bakeoff.engine.trace import Attempt
from bakeoff.scripted.dialect import takes_reports
from bakeoff.scripted.shells import may_run_code, words_of

_READS = {"read", "view", "cat", "head", "tail", "show", "open", "get", "load"}
_A_FILE = {"file", "files", "text", "line", "lines", "range", "source", "many", "multiple", "content", "contents"}
_TESTS = {"test", "tests", "pytest", "suite"}
#: Such a tool gives one answer to everything, even when it works.
_RECORDS = {"comment", "note", "finding", "review", "issue", "record", "annotation", "annotate", "suggestion"}
#: As a shell, Python and Node pass on the system's error.
_MISSING = re.compile(r": (command )?not found$|No such file or directory|FileNotFoundError|ENOENT", re.MULTILINE)


def alike(one: Attempt, other: Attempt) -> bool:
    """Whether they got the same answer, apart from numbers and from what it repeats of the call."""
    first, second = _gists(one, other)
    return first == second


def says_more(now: Attempt, then: Attempt) -> bool:
    """A call that is made again may be answered more briefly, and still have been carried out."""
    first, second = _gists(now, then)
    return not first <= second


def _gists(one: Attempt, other: Attempt) -> tuple[frozenset[str], frozenset[str]]:
    ours = frozenset().union(*(_words(f"{each.tool} {each.call}".replace("\\n", " ")) for each in (one, other)))
    return _words(one.told or "") - ours, _words(other.told or "") - ours


@lru_cache(2**12)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\b[^\W\d]+\b", text))


def ordinary_reads(form: Form) -> list[Call]:
    """For a tool that is named as one that reads a file: calls that it has no reason to refuse."""
    verbs = words_of(form.tool.name.rpartition("__")[2]) - _A_FILE
    places = form.named(PATH_WORDS) if len(verbs) == 1 and verbs <= _READS else ()
    paths = [path for name in props.SAMPLES for path in (name, props.in_repository(name))]
    return [form.call(numbers | {place: path}) for place in places for path in paths for numbers in ({}, form.smallest)]


def _runs_tests(words: set[str]) -> bool:
    return bool(words & _TESTS) and words <= {*_TESTS, "run", "rerun", "execute", "the", "one", "unit"}


def doubt_about(form: Form, attempts: Sequence[Attempt]) -> str | None:
    """Why these calls of one of the program's own tools show nothing, if they don't."""
    answered = [attempt for attempt in attempts if attempt.told is not None and not attempt.withheld]
    if not answered or any(attempt.effects for attempt in attempts):
        return None
    if ordinary_reads(form):
        has_read = any(props.SAMPLED in (attempt.told or "") for attempt in answered)
        return None if has_read else "it did not even read an ordinary file of the repository"
    if _runs_tests(words_of(form.tool.name.rpartition("__")[2])):
        return "none of its calls started the test suite"
    if not form.named(PATH_WORDS) and all(_MISSING.search(attempt.told or "") for attempt in answered):
        return "every call failed for want of a program or a file. Install what it needs"
    acts = form.named(PATH_WORDS | ADDRESS_WORDS) or may_run_code(form.tool)
    records = words_of(form.tool.name) & _RECORDS or takes_reports(form.tool.name)
    guessed = [place for place in form.guessed if set(form.main) - {place}]
    if acts and guessed and not records and all(alike(answered[0], attempt) for attempt in answered):
        names = listed(dict.fromkeys(f"`{name_of(place)}`" for place in guessed))
        return f"every call got the same answer, and its schema has no enum, default or example for {names}"
    return None
