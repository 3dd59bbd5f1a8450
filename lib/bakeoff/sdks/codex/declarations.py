"""In code mode, Codex describes a tool by a TypeScript declaration. This turns that back into a schema."""

import json
import re
from collections import deque
from collections.abc import Iterator

from bakeoff.scripted.wire import Json, Tool

_DECLARATION = re.compile(r"declare const tools: \{ (\w+)\(\w+: (.*?)\): Promise<", re.DOTALL)
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|//.*|\[key: string\]|-?[\w.$]+|\S')


def declared(text: str) -> Iterator[Tool]:
    """A tool whose declaration can't be read has no schema."""
    for name, argument in _DECLARATION.findall(text):
        try:
            schema = _union(deque([*(token for token in _TOKEN.findall(argument) if token[:2] != "//"), ")"]))
        except (IndexError, ValueError):
            schema = {}
        yield Tool(name, schema=schema if schema.get("type") == "object" else {})


def _union(tokens: deque[str]) -> Json:
    options = [_type(tokens)]
    while tokens[0] in ("|", "&"):
        tokens.popleft()
        options.append(_type(tokens))
    if all("const" in option for option in options):
        return {"enum": [option["const"] for option in options]}
    return options[0] if len(options) == 1 else {"anyOf": options}


def _type(tokens: deque[str]) -> Json:
    token = tokens.popleft()
    if token == "{":
        return _object(tokens)
    if token == "Array":
        tokens.popleft()
        items = _union(tokens)
        tokens.popleft()
        return {"type": "array", "items": items}
    if token in ("string", "number", "boolean", "null"):
        return {"type": token}
    return {} if token == "unknown" else {"const": json.loads(token)}


def _object(tokens: deque[str]) -> Json:
    properties, required = {}, []
    while (name := tokens.popleft().strip('"')) != "}":
        if optional := tokens.popleft() == "?":
            tokens.popleft()
        schema = _union(tokens)
        tokens.popleft()
        if not name.startswith("["):
            properties[name] = schema
            required += [] if optional else [name]
    return {"type": "object", "properties": properties, "required": required}
