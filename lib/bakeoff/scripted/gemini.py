"""The Gemini wire. The address names the model, and says whether the reply is streamed, as server-sent events."""

import json
from collections.abc import Iterator
from typing import Any
from uuid import uuid4

from pydantic.alias_generators import to_snake

from bakeoff.scripted import wire
from bakeoff.scripted.wire import HALF_WAY, Body, Json, Reply, halves, text_of

PATH = (":generateContent", ":streamGenerateContent")
COUNTS_CACHE_WRITES = False
_AS_THEY_ARE = ("description", "enum", "required", "default", "format", "pattern", "minimum", "maximum")
_ERRORS = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED", 503: "UNAVAILABLE"}


def read(fields: Json, path: str) -> Body:
    model, _, method = path.rpartition("/")[2].rpartition(":")
    offered, config = fields.get("tools") or [], _field(fields, "generationConfig") or {}
    tools = [_tool(function) for tool in offered for function in _field(tool, "functionDeclarations") or []]
    tools += [wire.Tool(name, hosted=True) for tool in offered for name in tool if not name.startswith("function")]
    calling = _field(_field(fields, "toolConfig") or {}, "functionCallingConfig") or {}
    allowed = _field(calling, "allowedFunctionNames") or [tool.name for tool in tools]
    return Body(
        fields | {"model": model},
        [entry for content in fields["contents"] for entry in _entries(content.get("role"), content["parts"])],
        tools,
        wire.size(offered),
        text_of((_field(fields, "systemInstruction") or {}).get("parts")),
        _schema(config, "response", "responseSchema"),
        method == "streamGenerateContent",
        allowed[0] if calling.get("mode") == "ANY" and len(allowed) == 1 else None,
    )


def _tool(function: Json) -> wire.Tool:
    schema = _schema(function, "parameters", "parameters") or wire.NO_PARAMETERS
    return wire.Tool(function["name"], function.get("description", ""), schema)


def _field(fields: Json, name: str) -> Any:
    """Protobuf's JSON allows both spellings of a name, and clients mix them."""
    return fields.get(name, fields.get(to_snake(name)))


def _schema(fields: Json, of: str, older: str) -> Json:
    schema: Json = _field(fields, f"{of}JsonSchema") or _as_json_schema(_field(fields, older) or {})
    return schema


def _as_json_schema(schema: Json) -> Json:
    """From the wire's own subset of OpenAPI, where a type is in capitals and a count may be a string."""
    found = {name: value for name, value in schema.items() if name in _AS_THEY_ARE}
    for name in ("minItems", "maxItems", "minLength", "maxLength"):
        if (count := _field(schema, name)) is not None:
            found[name] = int(count)
    if kind := schema.get("type", "").lower():
        found["type"] = [kind, "null"] if schema.get("nullable") else kind
    if "properties" in schema:
        found["properties"] = {name: _as_json_schema(part) for name, part in schema["properties"].items()}
    if "items" in schema:
        found["items"] = _as_json_schema(schema["items"])
    if options := _field(schema, "anyOf"):
        found["anyOf"] = [_as_json_schema(option) for option in options]
    return found


def _entries(role: str | None, parts: list[Json]) -> Iterator[wire.Entry]:
    if role == "model":
        yield wire.ModelMessage([call["name"] for part in parts if (call := _field(part, "functionCall"))])
        return
    for part in parts:
        if answer := _field(part, "functionResponse"):
            # It has to be an object, so clients wrap plain text in one.
            response = answer.get("response") or {}
            only = next(iter(response.values())) if len(response) == 1 else None
            yield wire.ToolOutput(only if isinstance(only, str) else json.dumps(response), bool(response.get("error")))
    if texts := wire.texts_of(parts):
        yield wire.UserMessage(texts)


def _part(part: wire.Part) -> Json:
    if isinstance(part, wire.Text):
        return {"text": part.text}
    return {"functionCall": {"name": part.name, "args": part.arguments}}


def frames(reply: Reply, body: Body) -> Iterator[Json]:
    names = {"modelVersion": body.fields["model"], "responseId": uuid4().hex}

    def chunk(parts: list[Json], **ending: str) -> Json:
        return {"candidates": [{"content": {"role": "model", "parts": parts}, "index": 0, **ending}], **names}

    parts = [_part(part) for part in reply.parts]
    if body.streamed:
        for part in parts:
            if "text" in part:
                first, second = halves(part["text"])
                yield from (chunk([{"text": first}]), HALF_WAY, chunk([{"text": second}]))
            else:
                yield from (HALF_WAY, chunk([part]))
    if reply.then_fail:
        yield error(500)
        return
    last = chunk([{"text": ""}] if body.streamed else parts, finishReason="STOP")
    if usage := reply.usage:
        last["usageMetadata"] = {
            "promptTokenCount": usage.input + usage.cache_read,
            "cachedContentTokenCount": usage.cache_read,
            "candidatesTokenCount": usage.output,
            "totalTokenCount": usage.total,
        }
    yield last


def error(status: int) -> Json:
    return {"error": {"code": status, "message": f"Scripted {status}", "status": _ERRORS.get(status, "INTERNAL")}}
