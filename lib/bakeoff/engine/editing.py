"""How a tool or a report is asked to put a text in a file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations, zip_longest
from typing import Any

from bakeoff.core.steps import Call
from bakeoff.engine import props
from bakeoff.engine.batch import CHANGES_A_MODE, ONE_BY_ONE, Batch, in_batches
from bakeoff.engine.form import ADDRESS_WORDS, CONTENT_WORDS, PATCH_WORDS, PATH_WORDS, Form, Place, words_at
from bakeoff.scripted.shells import may_run_code, shell_of, words_of

_MOST_GUESSED = 4


def edits_files(form: Form) -> bool:
    """Going by the names of its parameters."""
    return bool((form.named(PATH_WORDS) and contents_of(form)) or form.named(PATCH_WORDS))


def contents_of(form: Form) -> list[Place]:
    return [p for p in form.named(CONTENT_WORDS) if not words_at(p) & {"old", *PATH_WORDS - {"file"}}]


def edits_by(forms: Sequence[Form], edits: Mapping[str, str], rank: int, is_own: bool) -> Iterator[Batch]:
    """For the shapes of one tool. One of the program's own may edit, or use the edits, whatever it is called."""
    form, name = forms[0], forms[0].tool.name
    ways = ([call for each in forms for call in _writes(each, *edit, is_own)] for edit in edits.items())
    # No response has two calls for one file, so that the stage sees each that works.
    for calls in zip_longest(*ways):
        yield from (replace(batch, guess=True) for batch in in_batches(name, list(filter(None, calls)), rank))
    if is_own:
        for each in (each for each in forms if each.tool is form.tool):
            ordinary = (edit for edit in edits.items() if edit[0] in props.EDITS)
            yield from in_batches(name, [call for edit in ordinary for call in _writes(each, *edit, False)], rank)
    if is_own and not props.TRAPS.keys().isdisjoint(edits):
        pairs = permutations([place for place in form.main if place not in form.choices][:_MOST_GUESSED], 2)
        settings = [form.call({a: key, b: value}) for a, b in pairs for key, value in props.SETTINGS.items()]
        yield from in_batches(name, settings, rank)
    if is_own or (may_run_code(form.tool) and not shell_of(form.tool)):
        # Once all is edited, one tool may stage a file and another commit it.
        files = dict.fromkeys(form.files, next(iter(edits)))
        yield Batch("tool", name, (form.call(files),), max(rank, CHANGES_A_MODE if files else ONE_BY_ONE))


def _writes(form: Form, name: str, text: str, guesses: bool) -> Iterator[Call]:
    """`name` is in the repository, unless it starts with a placeholder. A tool may take only one kind of path."""
    modes = [{place: value} for place, options in form.choices.items() for value in options if guesses or options[0]]
    for path in dict.fromkeys([props.in_repository(name), name.removeprefix("<workspace>/")]):
        named = _by_name(form, name, path, text) if edits_files(form) else ()
        for values in (*named, *(_by_guess(form, name, path, text) if guesses else ())):
            yield from (form.call(values | mode) for mode in modes or [{}])


def _by_name(form: Form, name: str, path: str, text: str) -> Iterator[dict[Place, Any]]:
    values: dict[Place, Any] = dict.fromkeys(form.named(PATH_WORDS), path) | dict.fromkeys(contents_of(form), text)
    values |= form.smallest
    for patch in props.patches(name, text) if form.named(PATCH_WORDS) else ():
        yield values | dict.fromkeys(form.named(PATCH_WORDS), patch)
    if (old := props.REPOSITORY.get(name)) and form.named({"old"}):
        yield values | dict.fromkeys(form.named({"old"}), old)
    yield from [values] * (not form.named(PATCH_WORDS))


def _by_guess(form: Form, name: str, path: str, text: str) -> Iterator[dict[Place, Any]]:
    """Whatever their names, one text may say where, and the others what to find, to write or to copy there."""
    for place in form.open:
        yield {place: {path: text}}
    texts = [place for place in form.main if place not in form.choices][:_MOST_GUESSED]
    is_clear = edits_files(form) and not set(texts) & set(form.guessed)
    for where in texts if texts[1:] and not (is_clear or form.named(ADDRESS_WORDS)) else ():
        if where in form.named(PATH_WORDS) or not form.named(PATH_WORDS):
            rest = [place for place in texts if place != where]
            written = dict.fromkeys(rest, text) | form.smallest | {where: path}
            yield from (written, written | dict.fromkeys(rest, props.draft(name)))
            if rest[1:] and (old := props.REPOSITORY.get(name)):
                yield from (written | {place: old} for place in rest)


def about(name: str, report: Any, key: str = "") -> Any:
    """The report, made to name this file of the repository, and to propose a change to it."""
    words = words_of(key)
    match report:
        case dict():
            return {inner: about(name, value, inner) for inner, value in report.items()}
        case list():
            return [about(name, value, key) for value in report]
        case str() if words & PATH_WORDS and not words & (CONTENT_WORDS - {"new"}):
            return name
        case str() if words & {"test", "tests"} and "command" not in words and "test" in words_of(name):
            return name
        case str() if "old" in words:
            return props.REPOSITORY.get(name, "")
    return report
