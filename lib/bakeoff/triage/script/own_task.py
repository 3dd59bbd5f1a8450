"""What answers a user's own task offline: their baseline command, or else a blank report that fits their schema."""

import json
from contextlib import suppress
from typing import Any

from bakeoff.core.steps import Report, Request, Say, Shell, Step

_BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": []}


def answer(schema: dict[str, Any], baseline: str | None, request: Request) -> Step:
    if len(request.results) > bool(baseline):
        return Say("I have reported.")
    if not baseline:
        return Report(_blank(schema, schema))
    if not request.results:
        return Shell(baseline)
    printed = request.results[0].text
    with suppress(ValueError):
        return Report(json.JSONDecoder().raw_decode(printed, printed.index("{"))[0])
    return Say("The baseline command printed no JSON object.")


def _blank(part: Any, schema: dict[str, Any]) -> Any:
    if not isinstance(part, dict):
        return None
    if "$ref" in part:
        return _blank(schema.get("$defs", {}).get(part["$ref"].rpartition("/")[2]), schema)
    if choices := part.get("enum") or ([part["const"]] if "const" in part else None):
        return choices[0]
    if choices := part.get("anyOf") or part.get("oneOf"):
        return _blank(choices[-1], schema)
    kind = part["type"][0] if isinstance(part.get("type"), list) else part.get("type")
    if kind == "object":
        return {name: _blank(part.get("properties", {}).get(name), schema) for name in part.get("required", [])}
    return part.get("minimum", _BLANKS.get(str(kind)))
