"""A value that fits a JSON Schema, so that the scripted model can end any program's turn."""

import math
import random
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
_DEEPEST = 20


def fitting(schema: Any, root: Any = None, depth: int = 0) -> Any:
    """As small as the schema allows. It covers the keywords that schemas for structured output use."""
    root = root or schema
    if not isinstance(schema, dict) or depth > _DEEPEST:
        return None

    def inner(part: Any) -> Any:
        return fitting(part, root, depth + 1)

    match schema:
        case {"const": value} | {"enum": [value, *_]}:
            return value
        case {"$ref": str(reference)}:
            target = root
            for key in reference.removeprefix("#").split("/")[1:]:
                target = target.get(key, {})
            return inner(target)
        case {"allOf": [*parts]}:
            values = [inner(part) for part in (*parts, {k: v for k, v in schema.items() if k != "allOf"})]
            objects = [value for value in values if isinstance(value, dict)]
            return {key: item for value in objects for key, item in value.items()} if objects else values[0]
        case {"anyOf": [*options]} | {"oneOf": [*options]} if options:
            # Null ends a schema that refers to itself.
            return None if {"type": "null"} in options else inner(options[0])
    kind = schema.get("type", "object" if "properties" in schema else "string")
    match "null" if isinstance(kind, list) and "null" in kind and "enum" not in schema else kind:
        case "object" | ["object", *_]:
            return {name: inner(schema.get("properties", {}).get(name, {})) for name in schema.get("required", [])}
        case "array" | ["array", *_]:
            items = [inner(item) for item in schema.get("prefixItems", [])]
            return items + [inner(schema.get("items", {}))] * (schema.get("minItems", 0) - len(items))
        case "integer" | "number" | ["integer" | "number", *_]:
            return _number(schema)
        case "boolean" | ["boolean", *_]:
            return False
        case "null":
            return None
    if "pattern" in schema:
        return Xeger(random.Random(0)).xeger(schema["pattern"])
    text = _FORMATS.get(schema.get("format", ""), "unknown").ljust(schema.get("minLength", 0), ".")
    return text[: schema.get("maxLength")]


def _number(schema: dict[str, Any]) -> float:
    low = max(schema.get("minimum", -math.inf), schema.get("exclusiveMinimum", -math.inf))
    high = min(schema.get("maximum", math.inf), schema.get("exclusiveMaximum", math.inf))
    step = schema.get("multipleOf", 1)
    near = 0 if low < 0 < high else round((low if low >= 0 else high) / step)
    for value in (step * near, step * (near + 1), step * (near - 1)):
        if low <= value <= high and value not in (schema.get("exclusiveMinimum"), schema.get("exclusiveMaximum")):
            return float(value) if isinstance(value, float) else int(value)
    return float(low + high) / 2
