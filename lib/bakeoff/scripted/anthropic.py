"""The Anthropic Messages wire."""

import json
from collections.abc import Iterator
from uuid import uuid4

from bakeoff.core.events import Usage
from bakeoff.scripted import wire
from bakeoff.scripted.wire import HALF_WAY, Body, Json, Reply, halves, text_of

#: Some clients take the version to be part of the base URL, and add only the last word.
PATH = "/messages"
COUNTS_CACHE_WRITES = True
_ERRORS = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}


def read(fields: Json, path: str = PATH) -> Body:
    tools = fields.get("tools") or []
    system = [fields.get("system"), *(m["content"] for m in fields["messages"] if m["role"] == "system")]
    return Body(
        fields,
        [entry for message in fields["messages"] for entry in _entries(message["role"], message["content"])],
        [wire.Tool(tool["name"], tool.get("description", ""), _schema(tool), _hosted(tool)) for tool in tools],
        wire.size(tools),
        "".join(map(text_of, system)),
        ((fields.get("output_config") or {}).get("format") or {}).get("schema", {}),
        bool(fields.get("stream")),
        (fields.get("tool_choice") or {}).get("name"),
    )


def _hosted(tool: Json) -> bool:
    return (tool.get("type") or "").startswith(("web_", "code_execution", "mcp_"))


def _schema(tool: Json) -> Json:
    """The vendor defines its bash tool, so a request gives only the type."""
    if (tool.get("type") or "").startswith("bash_"):
        return {"type": "object", "properties": {"command": {"type": "string"}}}
    return dict(tool.get("input_schema", {}))


def _entries(role: str, content: str | list[Json]) -> Iterator[wire.Entry]:
    blocks = [] if isinstance(content, str) else content
    if role == "assistant":
        yield wire.ModelMessage([block["name"] for block in blocks if block["type"] == "tool_use"])
    elif role == "user":
        for block in blocks:
            if block["type"] == "tool_result":
                text, failed = text_of(block.get("content")), bool(block.get("is_error"))
                yield wire.ToolOutput(text, failed, call_id=block.get("tool_use_id", ""))
        if texts := wire.texts_of(content):
            yield wire.UserMessage(texts)


def _block(part: wire.Part) -> Json:
    if isinstance(part, wire.Text):
        return {"type": "text", "text": part.text}
    return {"type": "tool_use", "id": wire.call_id("toolu"), "name": part.name, "input": part.arguments}


def frames(reply: Reply, body: Body) -> Iterator[Json]:
    blocks, usage = [_block(part) for part in reply.parts], reply.usage or Usage()
    stop = "tool_use" if any(block["type"] == "tool_use" for block in blocks) else "end_turn"
    counts = {
        "input_tokens": usage.input,
        "cache_read_input_tokens": usage.cache_read,
        "cache_creation_input_tokens": usage.cache_write,
        # As at the vendor, the real output count comes only with `message_delta`.
        "output_tokens": min(1, usage.output),
    }

    def counted(fields: Json) -> Json:
        return {"usage": fields} if reply.usage else {}

    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": body.fields["model"]}
    if reply.then_fail and not body.streamed:
        yield error(500)
        return
    if not body.streamed:
        yield message | {"content": blocks, "stop_reason": stop} | counted(counts | {"output_tokens": usage.output})
        return
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None} | counted(counts)}
    for index, block in enumerate(blocks):
        empty: Json
        if block["type"] == "text":
            empty, kind, key, whole = {"text": ""}, "text_delta", "text", block["text"]
        else:
            empty, kind, key, whole = {"input": {}}, "input_json_delta", "partial_json", json.dumps(block["input"])
        first, second = halves(whole)
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: first}}
        yield HALF_WAY
        yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: second}}
        yield {"type": "content_block_stop", "index": index}
    if reply.then_fail:
        yield error(500)
        return
    yield {"type": "message_delta", "delta": {"stop_reason": stop}} | counted({"output_tokens": usage.output})
    yield {"type": "message_stop"}


def error(status: int) -> Json:
    return {"type": "error", "error": {"type": _ERRORS.get(status, "api_error"), "message": f"Scripted {status}"}}
