"""A value that fits a JSON Schema, so that the scripted model can end any program's turn."""

import math
import random
import re
from functools import reduce
from itertools import chain, tee
from typing import Any

from rstr.xeger import Xeger

_FORMATS = {
    "date": "2026-01-01",
    "date-time": "2026-01-01T00:00:00Z",
    "time": "00:00:00Z",
    "email": "check@example.invalid",
    "uri": "https://example.invalid/",
    "uuid": "00000000-0000-4000-8000-000000000000",
}
_DEEPEST, _FULL_TO, _TRIES = 20, 5, 200
_NULL = {"type": "null"}


def resolved(schema: Any, root: Any) -> dict[str, Any]:
    """With its reference followed, its parts joined, and the first of its alternatives that is not null."""
    for _ in range(_DEEPEST):
        match schema:
            case {"$ref": str(reference)}:
                schema = referred_to(reference, root)
            case {"allOf": [*parts], **rest}:
                parts = [resolved(part, root) for part in (*parts, rest)]
                schema = {key: value for part in parts for key, value in part.items()}
                if "properties" in schema:
                    schema["properties"] = {k: v for part in parts for k, v in part.get("properties", {}).items()}
                    schema["required"] = [name for part in parts for name in part.get("required", ())]
            case {"anyOf": [*options], **rest} | {"oneOf": [*options], **rest} if options:
                first = resolved(next((option for option in options if option != _NULL), _NULL), root)
                schema = {"allOf": [rest, first]}
            case {"type": [*kinds]}:
                schema = schema | {"type": next((kind for kind in kinds if kind != "null"), "null")}
            case _:
                break
    return schema if isinstance(schema, dict) else {}


def referred_to(reference: str, root: Any) -> Any:
    return reduce(lambda schema, key: schema.get(key, {}), reference.removeprefix("#").split("/")[1:], root)


def stated_limit(schema: dict[str, Any], default: int) -> int:
    """The largest number in its description, since a limit may be stated only in words."""
    return max(map(int, re.findall(r"\d+", str(schema.get("description", "")))), default=default)


def fitting(schema: Any, root: Any = None, depth: int = 0, nth: int = 0, text: str = "") -> Any:
    """As small as the schema allows, or else with `text` in every place that takes any.

    Values for different `nth` differ, where the schema has that many.
    """
    root, full = root or schema, bool(text) and depth < _FULL_TO
    # Null ends a schema that refers to itself.
    if depth > _DEEPEST or (isinstance(schema, dict) and not (nth or full) and _NULL in schema.get("anyOf", ())):
        return None
    schema = resolved(schema, root)

    def inner(part: Any, nth: int = nth) -> Any:
        return fitting(part, root, depth + 1, nth, text)

    if values := [schema["const"]] if "const" in schema else schema.get("enum"):
        return values[nth % len(values)]
    match schema.get("type", "object" if "properties" in schema else "string"):
        case "object":
            names = [*schema.get("required", []), *(schema.get("properties", ()) if full else ())]
            return {name: inner(schema.get("properties", {}).get(name, {})) for name in names}
        case "array":
            items = [inner(item) for item in schema.get("prefixItems", [])]
            more = range(len(items), schema.get("minItems") or min(full, schema.get("maxItems", 1)))
            return items + [inner(schema.get("items", {}), nth + n * bool(schema.get("uniqueItems"))) for n in more]
        case "integer" | "number":
            return _number(schema, nth)
        case "boolean":
            return bool(nth % 2)
        case "null":
            return None
    takes_any = text and not (nth or "pattern" in schema or "format" in schema)
    return text.ljust(schema.get("minLength", 0))[: schema.get("maxLength")] if takes_any else _text(schema, nth)


def _text(schema: dict[str, Any], nth: int) -> str:
    shortest, longest = schema.get("minLength", 0), schema.get("maxLength", math.inf)
    if pattern := schema.get("pattern"):
        maker = Xeger(random.Random(nth))
        whole, again, first = tee((maker.xeger(pattern) for _ in range(_TRIES)), 3)
        made = chain(whole, (text[: max(shortest, 1) + nth] for text in again))
        return next((t for t in made if shortest <= len(t) <= longest and re.search(pattern, t)), next(first))
    text = _FORMATS.get(schema.get("format", ""), f"{nth or ''}unknown").ljust(shortest, ".")
    return text[: schema.get("maxLength")]


def _number(schema: dict[str, Any], nth: int) -> float:
    low = max(schema.get("minimum", -math.inf), schema.get("exclusiveMinimum", -math.inf))
    high = min(schema.get("maximum", math.inf), schema.get("exclusiveMaximum", math.inf))
    step, excluded = schema.get("multipleOf", 1), (schema.get("exclusiveMinimum"), schema.get("exclusiveMaximum"))
    near = 0 if low < 0 < high else round((low if low >= 0 else high) / step)
    nearby = (step * (near + away) for away in sorted(range(-nth - 1, nth + 2), key=lambda n: (abs(n), -n)))
    values: list[float] = [value for value in nearby if low <= value <= high and value not in excluded]
    return values[nth] if nth < len(values) else low + (high - low) / (2 + nth)
