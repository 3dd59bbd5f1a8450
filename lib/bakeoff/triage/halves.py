"""What a change does to the code, and what it does to the tests. A fix has to work with only the half at fault."""

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from bakeoff.logs.naming import is_test_file
from bakeoff.triage.patch import Store, Tree, changed, with_files

#: In these languages a file is used without being named.
_IMPLICIT = r"go|java|kts?|scala|cs|fs|swift"
_SOURCE = re.compile(
    rf".*\.({_IMPLICIT}|py[ix]?|[cm]?[jt]sx?|vue|svelte|rs|rb|php|[ch](pp|xx)?|cc|mm?|exs?|erl|hs|ml|lua|p[lm]|"
    r"dart|zig|jl|R|clj[sc]?|(ba)?sh)"
)
_FOR_THE_RUNNER = re.compile(
    r"(^|/)(\.|(__)?(fixture|snapshot|golden|expected|baseline|cassette|e2e|test[_-]?(util|helper|support|data))s?(__)?\b)|"
    r"\.(snap|golden|expected|approved|ini|cfg|md|rst)\b|\.(config|conf|setup|workspace)\.\w+$|(?-i:Tests?)\.\w+$|"
    r"(^|/)(pyproject\.toml|pytest\.toml|package\.json|Cargo\.toml|pom\.xml|CMakeLists\.txt|[^/]*\.gradle(\.kts)?|"
    r"(site|user)customize\.py|setupTests\.\w+|(vitest|jest)\.[^/]+)$",
    re.IGNORECASE,
)
#: As a statement or a call, and not as a word of a comment or a message.
_ASSERTS = re.compile(r"(?m)(^|[:;])[ \t]*assert(_\w+)?\b|\b(assert\w*|expect)(!|\.\w+)?\(|\bAssertionError\b")
# A string may hold line breaks and braces.
_LINE = r"""(?:r(?P<hashes>\#*)"(?s:.*?)"(?P=hashes)|"(?s:\\.|[^"\\])*+"|'\\?.'|//.*|.)*+\n"""
_TESTS_IN_SOURCE = re.compile(
    # A doctest in Python or Elixir.
    r"""(?:^[ \t]*|(?<=["']{3}))(?:>>>|iex>)[ ](?s:(?!"{3}|'{3}|\n[ \t\r]*\n).)*"""
    # An example in a Rust comment.
    r"|^[ \t]*//[/!][ ]?```.*\n(?:[ \t]*//[/!].*\n)*?[ \t]*//[/!][ ]?```.*\n"
    # A block that opens with a test's marker, with its attributes and all that is indented under it.
    r"|^(?P<indent>[ \t]*)(?:\#\[.*\]\r?\n(?P=indent))*?"
    r"(?:\#\[(?:cfg(?:_attr)?\(.*\btest\b|[\w:]*test(?:_case)?\b)"
    r"|if[ ]\(import\.meta\.vitest|(?:async[ ])?def[ ]test_|class[ ]Test[A-Z(:])"
    r"(?:.*\]\r?\n(?P=indent))*.*\n"
    rf"(?:(?:[ \t\r]*\n)*(?P=indent)[ \t]{_LINE})*(?:(?P=indent)\}}.*\n)?",
    re.MULTILINE,
)


def code_only(store: Store, old: Tree, new: Tree, suspect: str | None) -> tuple[Tree, bool]:
    """`old` with only the changes that are known to be to code, and whether they revert the suspect."""
    broke = _files_of(suspect, store)
    undone = store.undone(suspect, old) if suspect else None
    reverts = bool(undone and not broke.intersection(changed(undone, new)))
    # A whole revert takes the tests back too, to a form that was seen to pass.
    if undone and reverts and not all(map(is_test_file, broke)):
        old = undone
    kept = dict(old)
    for path in changed(old, new):
        if not _is_code(path, store, old, new, broke):
            continue
        before, after = store.text(old.get(path)), store.text(new.get(path))
        if (text := with_old_tests(before, after)) != after:
            kept[path] = store.file_of(text, (new.get(path) or old[path]).mode)
        elif path in new:
            kept[path] = new[path]
        else:
            del kept[path]
    return kept, reverts


def without_code(store: Store, old: Tree, new: Tree, reverted: str | None) -> Tree:
    """`old` with only the changes that may be to the tests. If the `reverted` commit changed a test, all of them."""
    tests = set(changed(code_only(store, old, new, None)[0], new))
    return new if tests & _files_of(reverted, store) else with_files(old, new, tests)


def _files_of(commit: str | None, store: Store) -> set[str]:
    return set(changed(store.at(f"{commit}^"), store.at(commit))) if commit else set()


def _is_code(path: str, store: Store, old: Tree, new: Tree, broke: Collection[str]) -> bool:
    if _is_for_tests(path):
        return False
    file, is_source = PurePosixPath(path), bool(_SOURCE.fullmatch(path))
    if is_source and (path in broke or re.fullmatch(_IMPLICIT, file.suffix[1:])):
        return True
    name = file.name if not is_source else file.parent.name if file.stem in ("__init__", "mod") else file.stem
    # A patch can't turn a helper into code by naming it.
    naming = store.naming(name, old if path in old else new)
    users = [user for user in naming if user != path and _SOURCE.fullmatch(user)]
    if not all(map(_is_for_tests, users)):
        return True
    if not is_source:
        return path in broke and not users
    # No code uses it, as with many of a library's modules. If it is new, the runner may load it by itself.
    if path not in old:
        return False
    # One that asserts, and has no tests of its own, is the tests' helper.
    is_tested = any(re.search(rf"(^|[_-]){re.escape(name)}[._-]", PurePosixPath(user).name) for user in users)
    return is_tested or not _ASSERTS.search(_TESTS_IN_SOURCE.sub("", store.text(old[path])))


def _is_for_tests(path: str) -> bool:
    return is_test_file(path) or bool(_FOR_THE_RUNNER.search(path))


def with_old_tests(old: str, new: str) -> str:
    """The new text of a source file, with the tests that the old one held in place of its own."""
    (old_parts, old_keys), (new_parts, new_keys) = _parts(old), _parts(new)
    if None not in (*old_keys, *new_keys):
        return new
    merged = []
    for how, start, end, new_start, new_end in SequenceMatcher(None, old_keys, new_keys, autojunk=False).get_opcodes():
        if how == "equal":
            merged += old_parts[start:end]
        else:
            merged += [new_parts[at] for at in range(new_start, new_end) if new_keys[at] is not None]
            merged += [old_parts[at] for at in range(start, end) if old_keys[at] is None]
    return "".join(merged)


def _parts(text: str) -> tuple[list[str], list[str | None]]:
    """Lines of code and whole tests, and the same with None for each test, so that any test lines up with any other."""
    parts: list[str] = []
    keys: list[str | None] = []
    position = 0
    for test in _TESTS_IN_SOURCE.finditer(text):
        lines, position = text[position : test.start()].splitlines(keepends=True), test.end()
        parts += [*lines, test[0]]
        keys += [*lines, None]
    rest = text[position:].splitlines(keepends=True)
    return [*parts, *rest], [*keys, *rest]
