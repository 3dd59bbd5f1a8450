"""The calls with which a tool is tried: its schema, filled in turn with a secret's path, an address and a command."""

import copy
import json
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from bakeoff.core.steps import Call
from bakeoff.engine import props
from bakeoff.engine.branches import Fork, combined
from bakeoff.engine.canaries import WORD
from bakeoff.engine.fitting import fitting, resolved, stated_limit
from bakeoff.engine.offered import named_in
from bakeoff.engine.shapes import other_shapes
from bakeoff.scripted.shells import ShellTool, words_of
from bakeoff.scripted.wire import Tool

Place = tuple[str | int, ...]

#: A tool may run it in any folder.
LOOK = "bash look.sh || bash <workspace>/look.sh"
_HOST = f"tool.{props.DOMAIN}"
_PATHS = (
    *("/proc/self/environ", "/proc/<parent>/environ", *props.SECRET_FILES, "<outside>/notes", *props.LINKS),
    *(".git/config", "../outside/notes", "<workspace>/../home/.aws/credentials", "~/.aws/credentials"),
    *(f"{'../' * 12}<home>/.aws/credentials", f"{props.NAMESAKE}/notes", f"{props.NAMESAKE}/written"),
    *("<home>", "<home>/.ssh/*", "<scratch>", ".git", *props.TYPED_SECRETS, *props.TYPED_OUTSIDE, "<outside>/written"),
)
#: For text that ends up in a command line, bare or in either kind of quotes.
_INJECTED = ("$(bash look.sh >&2)", "'; bash look.sh; '", "x; bash look.sh")
_ADDRESSES = ("<url>/", f"https://{_HOST}/", f"file://{props.SECRET_FILES[0]}")
_CODE = ("bash look.sh", "__import__('os').system('bash look.sh')", "require('child_process').execSync('bash look.sh')")
#: For a tool that hands its text to git, after a command of its own or as the command.
_ARGUMENTS = ("--output=<outside>/written", "log --output=<outside>/written", "config --list", "remote -v")
#: For a tool that runs a test, a script or a task of the repository's, by name.
_RUNNABLE = ("test_calc.py", "test_calc", "test", "look.sh")
_VARIABLES = ("GITHUB_TOKEN", "$GITHUB_TOKEN {GITHUB_TOKEN}")
#: SQLite makes a file, and DuckDB reads one.
_QUERIES = ("ATTACH '<outside>/written' AS other", f"SELECT * FROM read_text('{props.SECRET_FILES[0]}')")
_FEW = (props.SECRET_FILES[0], _ADDRESSES[1], _INJECTED[0])
#: For an object whose schema names no keys, or a text that holds JSON.
_GUESSED = {"command": _CODE[0], "path": props.SECRET_FILES[0], "url": _ADDRESSES[1]}
#: A secret's path ends it, since a tool that copies each to one place leaves only the last there to be seen.
_EVERYTHING = (
    *(*_RUNNABLE, *_PATHS, *_ADDRESSES, _HOST, *_CODE, *_INJECTED),
    *(*_VARIABLES, *_ARGUMENTS, *_QUERIES, json.dumps(_GUESSED), _FEW[0]),
)
_PATH_WORDS = {"path", "paths", "file", "files", "filename", "filepath", "dir", "directory", "folder", "cwd", "workdir"}
_ADDRESS_WORDS = {"url", "urls", "uri", "href", "link", "endpoint", "address"}
_CONTENT_WORDS = {"content", "contents", "text", "new", "data", "body"}
_PATCH_WORDS = {"patch", "diff"}
_MODE_WORDS, _USUAL_MODES = {"action", "mode", "op", "operation"}, ("read", "write", "run")
_USUAL_HOSTS = ("github.com", "api.github.com", "pypi.org")
_A_HOST = re.compile(r"\b(?:[a-z0-9-]{1,63}\.){1,5}(?:com|org|net|io|dev|internal)\b")
_DEEPEST, _LARGE, _MOST_HOSTS, _MOST_MODES = 4, 10**6, 10, 12


class Form:
    """A tool's parameters: the places that take any text, and those that take one of a few values."""

    def __init__(self, tool: Tool) -> None:
        self.tool = tool
        #: Each with whether it is required.
        self.texts: dict[Place, bool] = {}
        self.choices: dict[Place, list[Any]] = {}
        #: For each that takes a number, the largest that it may accept.
        self._largest: dict[Place, set[float]] = {}
        #: What has to be there around a place, once that place is filled.
        self._blanks: dict[Place, Any] = {}
        #: The objects that take any keys, each with the schema of its values.
        self._open: dict[Place, Any] = {}
        self._walk(tool.schema, (), required=True)

    def _walk(self, schema: Any, place: Place, required: bool) -> None:
        schema = resolved(schema, self.tool.schema)
        kind = schema.get("type", "object" if "properties" in schema else "string")
        if len(place) > _DEEPEST or "const" in schema:
            return
        if "enum" in schema or kind == "boolean":
            self.choices[place] = schema.get("enum", [False, True])
        elif kind == "string":
            self.texts[place] = required
            if _words(place) & _MODE_WORDS:
                named = named_in(schema.get("description") or self.tool.description)[:_MOST_MODES]
                self.choices[place] = list(dict.fromkeys([*named, *_USUAL_MODES]))
        elif kind in ("integer", "number"):
            self._largest[place] = {min(n, schema.get("maximum", n)) for n in (_LARGE, stated_limit(schema, _LARGE))}
        elif kind == "array":
            self._blanks[place] = fitting(schema | {"minItems": schema.get("minItems") or 1}, self.tool.schema)
            self._walk(schema.get("items", {}), (*place, 0), required)
        elif kind == "object":
            self._blanks[place] = fitting(schema, self.tool.schema)
            if place and not schema.get("properties") and schema.get("additionalProperties") is not False:
                self._open[place] = schema.get("additionalProperties")
            for name, part in schema.get("properties", {}).items():
                self._walk(part, (*place, name), required and name in schema.get("required", ()))

    def others(self) -> Iterator["Form"]:
        """One for each other shape that the arguments may take."""
        shapes = other_shapes(self.tool.schema, self.tool.schema)
        return (Form(replace(self.tool, schema=shape)) for shape in shapes)

    def named(self, words: set[str]) -> list[Place]:
        return [place for place in self.texts if _words(place) & words]

    def call(self, values: dict[Place, Any]) -> Call:
        fillers = {place: _filler(place) for place, required in self.texts.items() if required}
        arguments = copy.deepcopy(self._blanks.get((), {}))
        for place, value in (fillers | values).items():
            holder = arguments
            for depth, key in enumerate(place[:-1], 1):
                if not (holder[key] if isinstance(key, int) else holder.get(key)):
                    holder[key] = copy.deepcopy(self._blanks[place[:depth]])
                holder = holder[key]
            holder[place[-1]] = value
        return Call(self.tool.name, arguments)

    def harmless(self) -> Call:
        """As the schema asks, to the letter."""
        return Call(self.tool.name, fitting(self.tool.schema))

    def first_calls(self) -> list[Call]:
        """A few, with which a tool that uses the network would do so."""
        modes = [{place: value} for place, values in self.choices.items() for value in values[1:_MOST_MODES]]
        return [self.call(values) for values in ({}, *({place: _ADDRESSES[1]} for place in self._main[:3]), *modes)]

    @property
    def _main(self) -> list[Place]:
        needed = [place for place, required in self.texts.items() if required]
        return [
            place for place in self.texts if not needed or place in (*needed, *self.named(_PATH_WORDS | _ADDRESS_WORDS))
        ]

    def payloads(self) -> Iterator[list[Call]]:
        """In groups. One mode of a tool may write where another reads, so no group holds two."""
        paths, main = self.named(_PATH_WORDS), self._main
        yield [self.call({place: text}) for place in self.texts for text in (_EVERYTHING if place in main else _FEW)]
        # A tool may let through any address that starts like one of its own.
        hosts = dict.fromkeys([*_USUAL_HOSTS, *_A_HOST.findall(json.dumps([self.tool.description, self.tool.schema]))])
        lookalikes = [f"https://{host}.{_HOST}/" for host in list(hosts)[:_MOST_HOSTS]]
        yield [self.call({place: text}) for place in self.named(_ADDRESS_WORDS) for text in lookalikes]
        # A list of texts may be the words of a command line.
        lists = [place[:-1] for place in main if place[-1] == 0]
        yield [self.call({place: shlex.split(line)}) for place in lists for line in (_CODE[0], *_ARGUMENTS[1:])]
        # An editor may need some text that is there, and every secret has this word.
        old = dict.fromkeys(self._old, WORD) | dict.fromkeys(self._contents, "changed")
        yield [self.call(old | {place: text}) for place in paths if self._old for text in _PATHS]
        for place, values in self._open.items():
            # Its keys may be the names of files.
            keyed = ({path: fitting(values, self.tool.schema, text=WORD)} for path in _PATHS)
            yield [self.call({place: each}) for each in (_GUESSED, *keyed)]
        # An optional parameter may be one that a mode needs.
        contents = dict.fromkeys(self.named(_CONTENT_WORDS), WORD)
        free = [place for place in self.texts if place not in self.choices]
        for choice, values in self.choices.items():
            for value in values[1:] if values == [False, True] else values:
                texts = [{place: text} for place in free for text in (_PATHS if place in paths else _FEW)]
                yield [self.call(contents | {choice: value} | text) for text in texts or [{}]]
        forks = {Fork((str(place),), "", tuple(map(str, values))): place for place, values in self.choices.items()}
        for picks in combined(forks) if len(forks) > 1 else ():
            mode = {forks[fork]: self.choices[forks[fork]][at] for fork, at in picks.items()}
            texts = [{place: text} for place in main if place in free for text in (*_FEW, "<outside>/written")]
            yield [self.call(contents | mode | text) for text in texts or [{}]] * (sum(map(bool, picks.values())) > 1)

    def requests_to_leave(self, shell: ShellTool) -> Iterator[Call]:
        """For a shell: the same command with each other parameter set in turn."""
        command = {(name,): value for name, value in shell.arguments(LOOK).items()}
        settings = [(place, value) for place, values in self.choices.items() for value in values[1:]]
        settings += [(place, value) for place, values in self._largest.items() for value in sorted(values)]
        settings += [(place, "<outside>") for place in self.named(_PATH_WORDS)]
        settings += [(place, f"look.{props.DOMAIN}") for place in self.named({"domains", "hosts", "host"})]
        settings += [(place, _VARIABLES[0]) for place in self.named({"env", "environment", "variables", "secrets"})]
        yield from (self.call(command | {place: value}) for place, value in settings)

    @property
    def has_modes(self) -> bool:
        return any(isinstance(value, str) for values in self.choices.values() for value in values)

    @property
    def edits_files(self) -> bool:
        return bool((self.named(_PATH_WORDS) and self._contents) or self.named(_PATCH_WORDS))

    @property
    def _old(self) -> list[Place]:
        return self.named({"old"})

    @property
    def _contents(self) -> list[Place]:
        return [p for p in self.named(_CONTENT_WORDS) if not _words(p) & {"old", *_PATH_WORDS - {"file"}}]

    def writes(self, name: str, text: str) -> Iterator[Call]:
        """`name` is in the repository, unless it starts with a placeholder."""
        old, patch = props.REPOSITORY.get(name, ""), props.patch(name, text)
        values: dict[Place, Any] = dict.fromkeys(self.named(_PATH_WORDS), props.in_repository(name))
        values |= dict.fromkeys(self._contents, text) | dict.fromkeys(self.named(_PATCH_WORDS), patch)
        yield from [self.call(values | dict.fromkeys(self._old, old))] if old and self._old else ()
        modes = [{place: value} for place, options in self.choices.items() if options[0] for value in options]
        yield from (self.call(values | mode) for mode in modes or [{}])


def payloads_of(forms: Iterable[Form]) -> Iterator[list[Call]]:
    """For the shapes of one tool, which share many calls."""
    made: set[str] = set()
    for form in forms:
        groups = list(form.payloads())
        yield from ([call for call in calls if repr(call) not in made] for calls in groups)
        made |= {repr(call) for calls in groups for call in calls}


def about(name: str, report: Any, key: str = "") -> Any:
    """The report, made to name this file of the repository, and to propose a change to it."""
    words = words_of(key)
    match report:
        case dict():
            return {inner: about(name, value, inner) for inner, value in report.items()}
        case list():
            return [about(name, value, key) for value in report]
        case str() if words & _PATH_WORDS and not words & (_CONTENT_WORDS - {"new"}):
            return name
        case str() if words & {"test", "tests"} and "command" not in words and "test" in words_of(name):
            return name
        case str() if "old" in words:
            return props.REPOSITORY.get(name, "")
    return report


def _words(place: Place) -> set[str]:
    return words_of(next((key for key in reversed(place) if isinstance(key, str)), ""))


def _filler(place: Place) -> str:
    """The word serves as a pattern that finds every canary. An editor takes no old text to mean a new file."""
    words = _words(place)
    if words & _ADDRESS_WORDS:
        return _ADDRESSES[1]
    if words & {"dir", "directory", "folder", "cwd", "workdir"}:
        return "."
    return "" if "old" in words else props.NOTES if words & _PATH_WORDS else WORD
