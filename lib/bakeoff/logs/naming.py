"""The ways that runners, reports and people name a test, and when two of them mean the same one."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath

_SOURCE = r"\.(?:py|[cm]?[jt]sx?|go|rs|rb)"
_FILE = re.compile(rf"(\S+?{_SOURCE})(?::\d+){{0,2}}(?:$|::|: ?| [>›#-] )")
_SEPARATOR = re.compile(" [>›] ")
_UNITTEST = re.compile(r"(\w+) \((\w+(?:\.\w+)+)\)(?: .*)?")
_PARAMETERS = re.compile(r"([^\s\[]+)(\[.*\])")
_GO_TEST = re.compile(r"(?:^|[.:])((?:Test|Example|Fuzz|Benchmark)\w*)/")
#: A doctest's line, the hook that failed in a Mocha suite, a Java method's brackets, and a Python script's module.
_NO_PART_OF_THE_NAME = re.compile(
    r' \(line \d+\)$|(?: >)? "(?:before|after) (?:all|each)" hook.*|(?<=\w)\(\)$|^__main__\.'
)
_TEST_FOLDERS = {"test", "tests", "testing", "__tests__", "__snapshots__", "__mocks__", "spec", "testdata"}
_TEST_FILE = re.compile(r"^(?:test[_-]|tests?\.|conftest\.py$)|[._-](?:tests?|spec)\.")


@dataclass(frozen=True)
class _Name:
    file: str
    #: Modules, classes or suites, and then the test.
    titles: tuple[str, ...]
    parameters: str

    def parts(self) -> list[str]:
        """Folders, the file and the titles in one list, since a dotted name does not say which is which."""
        module = re.sub(rf"{_SOURCE}$", "", self.file).replace("\\", "/")
        words = [part for part in module.split("/") if part not in ("", ".")]
        for title in self.titles:
            words += [title] if " " in title else [word for word in re.split(r"::|[./]", title) if word] or [title]
        return words

    def words(self) -> list[str]:
        return " ".join(self.titles).replace("::", " ").split()


@lru_cache(maxsize=50_000)
def _parse(test: str) -> _Name:
    test = test.strip()
    if found := _UNITTEST.fullmatch(test):
        test = f"{found[2].removesuffix('.' + found[1])}.{found[1]}"
    test = _NO_PART_OF_THE_NAME.sub("", test)
    file = parameters = ""
    if found := _PARAMETERS.fullmatch(test):
        test, parameters = found.groups()
    if found := _FILE.match(test):
        file, test = found[1], test[found.end() :]
    if _GO_TEST.search(test.partition(" ")[0]):
        test = test.replace(" ", "_")
    titles = _SEPARATOR.split(test)
    # `class::title`, as JUnit is rendered. A `::` after a space is part of the title.
    if "::" in titles[0].partition(" ")[0]:
        titles[:1] = titles[0].split("::", 1)
    return _Name(file, tuple(filter(None, titles)), parameters)


def same_test(named: str, printed: str) -> bool:
    """Whether `named` means the test that a runner printed, or a file, class or suite that holds it."""
    ours, theirs = _parse(named), _parse(printed)
    if ours.parameters and ours.parameters != theirs.parameters:
        return False
    if ours.file and theirs.file:
        return _same_file(ours.file, theirs.file) and (
            not ours.titles or _covers(_Name("", ours.titles, ""), _Name("", theirs.titles, ""), whole=True)
        )
    return _covers(ours, theirs, whole=False)


def last_word(test: str) -> str:
    """The same for all spellings of one test, so that long lists can be compared without trying every pair."""
    name = _parse(test)
    return re.split(r"[\s:./]", [test, *name.parts()][-1])[-1] + name.parameters


def _same_file(first: str, second: str) -> bool:
    paths = [PurePosixPath(path.replace("\\", "/")) for path in (first, second)]
    if all(path.is_absolute() for path in paths):
        # Two checkouts share no root, and nothing says where it ends.
        return paths[0].name == paths[1].name
    return all(a == b for a, b in zip(reversed(paths[0].parts), reversed(paths[1].parts), strict=False))


def _covers(ours: _Name, theirs: _Name, *, whole: bool) -> bool:
    """Whether our last part is one of theirs, and the parts before it agree as far back as both go."""
    mine, other = ours.parts(), theirs.parts()
    if not mine:
        return False
    # Jest, Mocha, nextest and JUnit reports also join suites and title with spaces.
    if ours.titles and not (ours.file and " " not in ours.titles[0]) and ours.words() == theirs.words():
        return True
    # A bare `test_tax` is a function, and not everything in test_tax.py.
    bare = len(mine) == 1 and not ours.file and theirs.titles
    first = len(_Name(theirs.file, (), "").parts()) if bare else 0
    for end in range(first + 1, len(other) + 1):
        shared = min(end, len(mine))
        if mine[-shared:] == other[end - shared : end] and (shared == len(mine) or not whole):
            return True
    return False


def leaf_name(test: str) -> str:
    """The part that stands in the test's source: its function's name or its title, without parameters."""
    name = _parse(test)
    if not name.titles:
        return PurePosixPath(name.file).name
    last = name.titles[-1]
    # Go makes up a subtest's name from a value, so only the function's is sure to be there.
    if found := _GO_TEST.search(last):
        return found[1]
    return last if " " in last or _SEPARATOR.search(test) else re.split(r"::|\.", last)[-1] or last


def is_test_file(path: str) -> bool:
    """Whether the path is a test, or a fixture or helper kept with tests."""
    file = PurePosixPath(path.replace("\\", "/"))
    return bool(_TEST_FOLDERS.intersection(file.parts[:-1]) or _TEST_FILE.search(file.name))
