"""The Chat Completions wire, which most gateways and open agents speak."""

import json
import re
import time
from collections.abc import Iterable, Iterator
from uuid import uuid4

from bakeoff.scripted import responses, wire
from bakeoff.scripted.wire import DONE, HALF_WAY, Body, Json, Reply, halves, text_of

PATH = "/chat/completions"
COUNTS_CACHE_WRITES = False
_ONLY_USAGE = re.compile(rb'(?=.*"choices": ?\[\]).*"usage": ?\{')
error = responses.error


def read(fields: Json, path: str = PATH) -> Body:
    offered, messages, choice = fields.get("tools") or [], fields["messages"], fields.get("tool_choice")
    return Body(
        fields,
        [entry for message in messages if (entry := _entry(message))],
        [_tool(tool) for tool in offered],
        wire.size(offered),
        "".join(text_of(m["content"]) for m in messages if m["role"] in ("system", "developer")),
        ((fields.get("response_format") or {}).get("json_schema") or {}).get("schema", {}),
        bool(fields.get("stream")),
        choice.get("function", {}).get("name") if isinstance(choice, dict) else None,
    )


def asks_for_usage(fields: Json) -> bool:
    """A stream has none otherwise."""
    return bool((fields.get("stream_options") or {}).get("include_usage"))


def asking_for_usage(fields: Json) -> Json:
    return fields | {"stream_options": (fields.get("stream_options") or {}) | {"include_usage": True}}


def without_usage(stream: Iterable[bytes]) -> Iterator[bytes]:
    """Its frame has no choice, and a client that did not ask for it may count on one."""
    rest = b""
    for part in stream:
        *lines, rest = (rest + part).split(b"\n")
        yield b"".join(line + b"\n" for line in lines if not _ONLY_USAGE.match(line))
    yield rest


def _tool(tool: Json) -> wire.Tool:
    if function := tool.get("function"):
        schema = function.get("parameters") or wire.NO_PARAMETERS
        return wire.Tool(function["name"], function.get("description") or "", schema)
    return wire.Tool(tool.get("custom", {}).get("name") or tool["type"], hosted=tool["type"] != "custom")


def _entry(message: Json) -> wire.Entry | None:
    match message["role"]:
        case "user":
            return wire.UserMessage(wire.texts_of(message["content"]))
        case "assistant":
            return wire.ModelMessage([call["function"]["name"] for call in message.get("tool_calls") or []])
        case "tool":
            return wire.ToolOutput(text_of(message.get("content")), call_id=message.get("tool_call_id", ""))
    return None


def _call(call: wire.ToolCall) -> Json:
    function = {"name": call.name, "arguments": json.dumps(call.arguments)}
    return {"id": wire.call_id("call"), "type": "function", "function": function}


def frames(reply: Reply, body: Body) -> Iterator[Json]:
    text = "".join(part.text for part in reply.parts if isinstance(part, wire.Text))
    calls = [_call(part) for part in reply.parts if isinstance(part, wire.ToolCall)]
    head = {"id": f"chatcmpl-{uuid4().hex}", "created": int(time.time()), "model": body.fields["model"]}
    finish, counted = "tool_calls" if calls else "stop", {}
    if usage := reply.usage:
        counted["usage"] = {
            "prompt_tokens": usage.input + usage.cache_read,
            "prompt_tokens_details": {"cached_tokens": usage.cache_read},
            "completion_tokens": usage.output,
            "total_tokens": usage.total,
        }

    def chunk(delta: Json, reason: str | None = None) -> Json:
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return head | {"object": "chat.completion.chunk", "choices": [choice]}

    if body.streamed:
        first, second = halves(text)
        yield from (chunk({"role": "assistant", "content": first}), HALF_WAY, chunk({"content": second}))
        yield from (chunk({"tool_calls": [call | {"index": index}]}) for index, call in enumerate(calls))
    if reply.then_fail:
        yield error(500)
    elif body.streamed:
        yield chunk({}, finish)
        if counted and asks_for_usage(body.fields):
            yield chunk({}) | {"choices": []} | counted
        yield DONE
    else:
        message = {"role": "assistant", "content": text or None} | ({"tool_calls": calls} if calls else {})
        choice = {"index": 0, "message": message, "finish_reason": finish}
        yield head | {"object": "chat.completion", "choices": [choice]} | counted
