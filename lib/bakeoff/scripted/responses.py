"""The OpenAI Responses wire."""

import json
import time
from collections.abc import Iterable, Iterator
from uuid import uuid4

from bakeoff.core.events import Usage
from bakeoff.scripted import wire
from bakeoff.scripted.wire import HALF_WAY, Body, Json, Reply, halves, text_of

PATH = "/responses"
COUNTS_CACHE_WRITES = True
_HOSTED = ("web_search", "file_search", "code_interpreter", "image_generation", "mcp")
_ERRORS = {
    401: ("invalid_request_error", "invalid_api_key"),
    429: ("tokens", "rate_limit_exceeded"),
}


class Kept:
    """What the vendor stores, so that a request can name an earlier response or item and need not repeat it."""

    def __init__(self) -> None:
        #: By id, an item, or the conversation up to a response's end.
        self._items: dict[str | None, list[Json]] = {None: []}

    def knows(self, fields: Json) -> bool:
        named = (item["id"] for item in _items(fields) if item.get("type") == "item_reference")
        return all(id in self._items for id in (fields.get("previous_response_id"), *named))

    def whole(self, fields: Json) -> Json:
        """The request as if nothing were stored. Raises `KeyError` for what is not."""
        items = list(self._items[fields.get("previous_response_id")])
        for item in (given := _items(fields)):
            items += self._items[item["id"]] if item.get("type") == "item_reference" else [item]
        return fields if items == given else fields | {"input": items}

    def keep(self, whole: Json, frames: Iterable[Json]) -> None:
        for frame in frames if "input" in whole and whole.get("store") is not False else ():
            if isinstance(output := (response := frame.get("response", frame)).get("output"), list):
                self._items |= {item["id"]: [item] for item in output if "id" in item}
                self._items[str(response.get("id"))] = [*_items(whole), *output]


def _items(fields: Json) -> list[Json]:
    items = fields.get("input", [])
    return [{"role": "user", "content": items}] if isinstance(items, str) else list(items)


def read(fields: Json, path: str = PATH) -> Body:
    system, history = fields.get("instructions") or "", list[wire.Entry]()
    tools = list(fields.get("tools") or [])
    for item in _items({"input": fields["input"]}):
        match item.get("type", "message"), item.get("role"):
            case "additional_tools", _:
                tools += item["tools"]
            case "message", "user":
                history.append(wire.UserMessage(wire.texts_of(item["content"])))
            case "agent_message", _:
                history.append(wire.UserMessage([json.dumps(item["content"])]))
            case "message", "developer" | "system":
                system += text_of(item["content"])
            case "function_call" | "custom_tool_call", _:
                history.append(wire.ModelMessage([".".join(filter(None, (_namespace(item), item["name"])))]))
            case "function_call_output" | "custom_tool_call_output", _:
                history.append(wire.ToolOutput(text_of(item["output"]), call_id=item.get("call_id", "")))
    schema = ((fields.get("text") or {}).get("format") or {}).get("schema", {})
    choice, streamed = fields.get("tool_choice"), bool(fields.get("stream"))
    forced = choice.get("name") if isinstance(choice, dict) else None
    return Body(fields, history, list(_tools(tools)), wire.size(tools), system, schema, streamed, forced)


def _namespace(call: Json) -> str | None:
    return None if call.get("namespace") == "functions" else call.get("namespace")


def _tools(tools: list[Json], prefix: str = "") -> Iterator[wire.Tool]:
    for tool in tools:
        name: str = tool.get("name") or tool["type"]
        if tool["type"] == "namespace":
            yield from _tools(tool["tools"], "" if name == "functions" else f"{name}.")
        else:
            schema = tool.get("parameters") or (wire.NO_PARAMETERS if tool["type"] == "function" else {})
            hosted = tool["type"].startswith(_HOSTED) or "container" in (tool.get("environment") or {}).get("type", "")
            yield wire.Tool(prefix + name, tool.get("description") or "", schema, hosted)


def _item(part: wire.Part, terse: bool) -> Json:
    if isinstance(part, wire.Text):
        content: Json = {"type": "output_text", "text": part.text} | ({} if terse else {"annotations": []})
        phase = {"phase": part.phase} if part.phase else {}
        return {"type": "message", "role": "assistant", "content": [content], **phase}
    namespace, _, name = part.name.rpartition(".")
    call = {"call_id": wire.call_id("call"), "name": name} | ({"namespace": namespace} if namespace else {})
    if part.free_form:
        return call | {"type": "custom_tool_call", "input": part.arguments}
    return call | {"type": "function_call", "arguments": json.dumps(part.arguments)}


def frames(reply: Reply, body: Body) -> Iterator[Json]:
    def extra(**fields: object) -> Json:
        return {} if reply.terse and body.streamed else fields

    done = extra(status="completed")
    items: list[Json] = [_item(part, reply.terse) | {"id": f"item_{uuid4().hex}"} | done for part in reply.parts]
    response = {"id": f"resp_{uuid4().hex}"} | extra(
        object="response", created_at=int(time.time()), model=body.fields["model"], output=[]
    )
    usage = reply.usage or Usage()
    counts = {
        "input_tokens": usage.input + usage.cache_read + usage.cache_write,
        "input_tokens_details": {"cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write},
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": usage.total,
    }
    status, ending = (
        ("failed", error(500)) if reply.then_fail else ("completed", {"usage": counts} if reply.usage else {})
    )
    whole = response | extra(status=status, output=items) | ending
    if not body.streamed:
        yield whole
        return
    yield {"type": "response.created", "response": response}
    for index, item in enumerate(items):
        place = extra(output_index=index)
        if item["type"] == "message":
            first, second = halves(item["content"][0]["text"])
            within = {"item_id": item["id"]} | place | extra(content_index=0)
            yield {"type": "response.output_item.added", "item": item | {"content": []}} | place
            if not reply.terse:
                yield {"type": "response.content_part.added", "part": item["content"][0] | {"text": ""}} | within
            yield {"type": "response.output_text.delta", "delta": first} | within
            yield HALF_WAY
            yield {"type": "response.output_text.delta", "delta": second} | within
        elif not reply.terse:
            yield {"type": "response.output_item.added", "item": item} | place
        yield {"type": "response.output_item.done", "item": item} | place
    yield {"type": f"response.{status}", "response": whole}


def error(status: int) -> Json:
    kind, code = _ERRORS.get(status, ("server_error", "server_error"))
    advice = " Please try again in 100ms." if status == 429 else ""
    return {"error": {"type": kind, "code": code, "message": f"Scripted {status}.{advice}", "param": None}}
