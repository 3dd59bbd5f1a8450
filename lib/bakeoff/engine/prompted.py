"""The JSON that a prompt asks for, where the request has no schema of its own."""

import re
from typing import Any

from bakeoff.core.json_objects import objects_in

#: What people write in a sketch of an object: "a" | "b", a comment, dots for more, and a value such as <number>.
_EITHER = re.compile(r'"\s*(?:\||or)\s*"')
_MORE = re.compile(r",(?:\s|\.\.\.|//.*)*+(?=[]}])|(?<=\s)//.*")
_BARE = re.compile(r'(?<=":) *(<[^>\n]*>|[^\s"[{][^,}\n]*)')


def schema_in(prompt: str) -> dict[str, Any]:
    """Of the last object that it shows, which is a schema or an example. Empty if it does not ask for JSON."""
    if "json" not in prompt.lower():
        return {}
    if isinstance((exact := _last_object(prompt)).get("properties"), dict):
        return exact
    example = _last_object(_BARE.sub(_as_value, _MORE.sub("", _EITHER.sub("|", prompt))))
    return _like(example) if example else {}


def _last_object(text: str) -> dict[str, Any]:
    """An empty one shows nothing."""
    return [{}, *filter(None, objects_in(text))][-1]


def _as_value(sketch: re.Match[str]) -> str:
    numbers = re.findall(r"\d+(?:\.\d+)?", sketch[1])
    if re.search("true|false|bool", sketch[1], re.IGNORECASE):
        return "false"
    return numbers[-1] if numbers else "1" if re.search("number|float|int", sketch[1]) else '""'


def _like(example: Any) -> dict[str, Any]:
    match example:
        case dict():
            return {"properties": {name: _like(value) for name, value in example.items()}, "required": list(example)}
        case list():
            return {"type": "array", "items": _like(example[0] if example else "")}
        case bool():
            return {"type": "boolean"}
        case int() | float():
            return {"enum": [example, *{0, 1 if example <= 1 else 100} - {example}]}
        case str() if "|" in example:
            return {"enum": [value.strip(" <>") for value in example.split("|")]}
    return {"type": "string"}
