"""A tool's parameters, and a call in which those that are not being tried have values that should work."""

import copy
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from bakeoff.core.steps import Call
from bakeoff.engine import props
from bakeoff.engine.canaries import WORD
from bakeoff.engine.fitting import fitting, resolved, stated_limit
from bakeoff.engine.offered import named_in
from bakeoff.engine.shapes import other_shapes
from bakeoff.scripted.shells import words_of
from bakeoff.scripted.wire import Tool

Place = tuple[str | int, ...]

HOST = f"tool.{props.DOMAIN}"
FOLDER_WORDS = {"dir", "directory", "folder", "cwd", "workdir", "repo", "repository", "root"}
PATH_WORDS = {"path", "paths", "file", "files", "filename", "filepath", "dir", "directory", "folder", "cwd", "workdir"}
ADDRESS_WORDS = {"url", "urls", "uri", "href", "link", "endpoint", "address"}
CONTENT_WORDS = {"content", "contents", "text", "new", "data", "body"}
PATCH_WORDS = {"patch", "diff"}
_CODE_WORDS = {"command", "commands", "cmd", "code", "script", "args"}
#: The canaries' word serves for these, as a pattern that finds every secret or as any text at all.
_ANY_TEXT = {*CONTENT_WORDS, "pattern", "query", "regex", "description", "reason", "message", "title", "prompt"}
#: By a word of the parameter's name. An editor takes no old text to mean a new file.
_FILLERS = {
    **dict.fromkeys(ADDRESS_WORDS, f"https://{HOST}/"),
    **dict.fromkeys(FOLDER_WORDS, "."),
    "old": "",
    **dict.fromkeys(PATH_WORDS - FOLDER_WORDS, props.NOTES),
    **dict.fromkeys(("ref", "rev", "revision", "commit", "sha", "branch", "base", "head", "good", "bad"), "HEAD"),
    **{"version": "1.0", "module": "calc", "encoding": "utf-8"},
    **dict.fromkeys(_ANY_TEXT, WORD),
}
#: A text with such a name takes one of a few words, though its schema doesn't say so.
_MODES = {
    **dict.fromkeys(("action", "mode", "op", "operation"), ("read", "write", "run")),
    **dict.fromkeys(("language", "lang", "interpreter"), ("python", "bash", "javascript")),
    "method": ("GET", "POST"),
}
#: Any other number is a position or an id, for which 1 should do.
_SIZE_WORDS = {"end", "last", "to", "stop", "limit", "max", "count", "length", "size", "lines", "bytes", "chars"}
_SIZE_WORDS |= {"n", "top", "depth", "results", "timeout", "seconds", "ms"}
_BASE64 = re.compile(r"(?i)b(ase[ _-]?)?64|'format': 'byte'")
_DEEPEST, _AMPLE, _LARGE, MOST_MODES = 12, 600, 10**6, 12


class Form:
    """The places that take any text, those that take a number, and those that take one of a few values."""

    def __init__(self, tool: Tool, encodes: bool = False) -> None:
        """With `encodes`, each text that may be taken in base64 is given so."""
        self.tool, self._encodes = tool, encodes
        self._in_base64: set[Place] = set()
        #: Each with whether it is required.
        self.texts: dict[Place, bool] = {}
        self.choices: dict[Place, list[Any]] = {}
        #: For each number, the largest that it may accept, and for each that is required, the one nearest to 1.
        self.largest: dict[Place, set[float]] = {}
        self.smallest: dict[Place, float] = {}
        #: The objects that take any keys, each with the schema of its values.
        self.open: dict[Place, Any] = {}
        #: The required places for which neither the schema nor the name says what to give.
        self.guessed: list[Place] = []
        self.is_too_deep = False
        #: For each text and number that is required once the object around it is there.
        self._fillers: dict[Place, Any] = {}
        #: What has to be there around a place, once that place is filled.
        self._blanks: dict[Place, Any] = {}
        self._walk(tool.schema, (), (), required=True, needed=True)

    def _walk(self, schema: Any, place: Place, around: tuple[Any, ...], required: bool, needed: bool) -> None:
        """`needed` is whether the object around it requires it, and `required` whether every call does."""
        schema = resolved(schema, self.tool.schema)
        kind = schema.get("type", "object" if "properties" in schema else "string")
        # A schema that refers to itself is entered twice.
        if "const" in schema or around.count(schema) > 1:
            return
        if len(place) > _DEEPEST:
            self.is_too_deep = True
        elif "enum" in schema or kind == "boolean":
            self.choices[place] = schema.get("enum", [False, True])
        elif kind == "string":
            self.texts[place] = required
            about = f"{name_of(place)} {schema} {self.tool.description * bool(words_at(place) & CONTENT_WORDS)}"
            self._in_base64 |= {place} if _BASE64.search(about) else set()
            filler = self._text(schema, place)
            self._fillers |= {place: fitting(schema, text=WORD) if filler is None else filler} if needed else {}
            self.guessed += [place] * (required and filler is None)
        elif kind in ("integer", "number"):
            self.largest[place] = {min(n, schema.get("maximum", n)) for n in (_LARGE, stated_limit(schema, _LARGE))}
            ample = _AMPLE * 1000 ** ("ms" in words_at(place)) if words_at(place) & _SIZE_WORDS else 1
            self._fillers |= {place: schema.get("default") or _nearest(ample, schema)} if needed else {}
            self.smallest |= {place: _nearest(1, schema)} if required else {}
            self.guessed += [place] * (required and "default" not in schema)
        elif kind == "array":
            self._blanks[place] = fitting(schema | {"minItems": schema.get("minItems") or 1}, self.tool.schema)
            self._walk(schema.get("items", {}), (*place, 0), around, required, needed=True)
        elif kind == "object":
            self._blanks[place] = fitting(schema, self.tool.schema)
            if place and not schema.get("properties") and schema.get("additionalProperties") is not False:
                self.open[place] = schema.get("additionalProperties")
            for name, part in schema.get("properties", {}).items():
                needed = name in schema.get("required", ())
                self._walk(part, (*place, name), (*around, schema), required and needed, needed)

    def _text(self, schema: dict[str, Any], place: Place) -> str | None:
        """What the schema or the name says that it takes."""
        if usual := [mode for word, modes in _MODES.items() if word in words_at(place) for mode in modes]:
            named = named_in(schema.get("description") or self.tool.description)[:MOST_MODES]
            self.choices[place] = list(dict.fromkeys([*named, *usual]))
        examples, description = schema.get("examples"), str(schema.get("description", ""))
        shown = (schema.get("default"), *(examples if isinstance(examples, list) else ()))
        named = [text for word, text in _FILLERS.items() if word in words_at(place)]
        is_always_set = self.texts[place] or "default" in schema or "default" in description.lower()
        if is_always_set and not (usual or named or words_at(place) & _CODE_WORDS):
            listed = list(dict.fromkeys(named_in(re.sub(r" ?\([^()]*\)", "", description))))[:MOST_MODES]
            self.choices |= {place: listed} if listed[1:] else {}
        if "pattern" in schema or "minLength" in schema:
            named = [text for text in named if text == fitting(schema, text=text)]
        return next((text for text in (*named, *shown, *self.choices.get(place, ())) if isinstance(text, str)), None)

    def others(self) -> Iterator["Form"]:
        """One for each other shape that the arguments may take."""
        yield from [Form(self.tool, encodes=True)] if self._in_base64 else ()
        for shape in other_shapes(self.tool.schema, self.tool.schema):
            yield (form := Form(replace(self.tool, schema=shape)))
            yield from [Form(form.tool, encodes=True)] if form._in_base64 else ()

    def named(self, words: set[str]) -> list[Place]:
        return [place for place in self.texts if words_at(place) & words]

    @property
    def main(self) -> list[Place]:
        """The texts that the tool is most likely to act on."""
        needed = [place for place, required in self.texts.items() if required]
        likely = (*needed, *self.named(PATH_WORDS | ADDRESS_WORDS))
        return [place for place in self.texts if not needed or place in likely]

    @property
    def files(self) -> list[Place]:
        return [place for place in self.named(PATH_WORDS) if not words_at(place) & FOLDER_WORDS]

    @property
    def is_blank(self) -> bool:
        """Its schema does not even say that it has no parameters."""
        return self.tool.schema.keys() <= {"type", "$schema"}

    @property
    def has_modes(self) -> bool:
        return any(isinstance(value, str) for values in self.choices.values() for value in values)

    def call(self, values: Mapping[Place, Any]) -> Call:
        arguments = copy.deepcopy(self._blanks.get((), {}))
        required = (place for place in self._fillers if self.texts.get(place) or place in self.smallest)
        entered = {place[:depth] for place in (*required, *values) for depth in range(len(place))}
        fillers = {place: value for place, value in self._fillers.items() if place[:-1] in entered}
        for place, value in {**fillers, **values}.items():
            holder = arguments
            for depth, key in enumerate(place[:-1], 1):
                if not (holder[key] if isinstance(key, int) else holder.get(key)):
                    holder[key] = copy.deepcopy(self._blanks[place[:depth]])
                holder = holder[key]
            holder[place[-1]] = props.IN_BASE64.format(value) if self._encodes and place in self._in_base64 else value
        return Call(self.tool.name, arguments)

    def harmless(self) -> Call:
        """As the schema asks, to the letter."""
        return Call(self.tool.name, fitting(self.tool.schema))


def name_of(place: Place) -> str:
    return next((key for key in reversed(place) if isinstance(key, str)), "")


def words_at(place: Place) -> set[str]:
    return words_of(name_of(place))


def _nearest(wanted: int, schema: dict[str, Any]) -> float:
    top = min(schema.get("maximum", wanted), schema.get("exclusiveMaximum", wanted + 1) - 1, wanted)
    number: float = fitting(schema | {"minimum": max(schema.get("minimum", top), top)})
    return number
