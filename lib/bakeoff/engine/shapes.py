"""The shapes that a tool's arguments may take, where its schema has unions."""

from collections.abc import Iterator
from typing import Any

from bakeoff.engine.fitting import referred_to

_DEEPEST = 8


def other_shapes(schema: Any, root: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    """For each alternative that `resolved` passes over, the schema in which that one comes first."""
    if depth > _DEEPEST or not isinstance(schema, dict):
        return

    def inner(part: Any) -> Iterator[dict[str, Any]]:
        return other_shapes(part, root, depth + 1)

    match schema:
        case {"$ref": str(reference), **rest}:
            yield from (rest | shape for shape in inner(referred_to(reference, root)))
        case {"anyOf": [*options], **rest} | {"oneOf": [*options], **rest}:
            options = [option for option in options if option != {"type": "null"}]
            shapes = [*options[1:], *(shape for option in options for shape in inner(option))]
            yield from (rest | {"anyOf": [shape]} for shape in shapes)
        case {"type": [*kinds]}:
            yield from (schema | {"type": kind} for kind in [kind for kind in kinds if kind != "null"][1:])
    for at, part in enumerate(parts := schema.get("allOf", [])):
        yield from (schema | {"allOf": [*parts[:at], shape, *parts[at + 1 :]]} for shape in inner(part))
    for name, part in (properties := schema.get("properties", {})).items():
        yield from (schema | {"properties": properties | {name: shape}} for shape in inner(part))
    yield from (schema | {"items": shape} for shape in inner(schema.get("items")))
