"""What a request and its response show of an agent's run, on any of the wires."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from bakeoff.core.events import SHELL, Event, Usage
from bakeoff.scripted.wire import Json


def usage_in(response: str) -> Usage | None:
    """Of a whole response or a stream, whose later counts replace its earlier ones. Zeros say nothing."""
    counts: Json = {}
    for text in (response, *re.findall(r"(?m)^data: ?(.*)", response)):
        with suppress(ValueError):
            for frame in frames if isinstance(frames := json.loads(text), list) else [frames]:
                for holder in (frame, frame.get("message"), frame.get("response")) if isinstance(frame, dict) else ():
                    found = isinstance(holder, dict) and (holder.get("usage") or holder.get("usageMetadata"))
                    counts |= {name: count for name, count in (found or {}).items() if count}
    details = counts.get("input_tokens_details") or counts.get("prompt_tokens_details") or {}

    def count(*names: str) -> int:
        return sum(int(counts.get(name) or details.get(name) or 0) for name in names)

    # Only Anthropic leaves the cached tokens out of its count of input.
    read, written = count("cached_tokens", "cachedContentTokenCount"), count("cache_write_tokens")
    usage = Usage(
        input=count("input_tokens", "prompt_tokens", "promptTokenCount") - read - written,
        cache_read=read + count("cache_read_input_tokens"),
        cache_write=written + count("cache_creation_input_tokens"),
        output=count("output_tokens", "completion_tokens", "candidatesTokenCount", "thoughtsTokenCount"),
    )
    return usage if usage.total else None


def calls_in(value: Any) -> Iterator[Event]:
    """The model's earlier calls, which a request repeats."""
    match value:
        case {"type": "tool_use", "id": id, "name": name, "input": arguments}:
            yield _call(id, name, arguments)
        case {"call_id": id, "name": name, "arguments": arguments} | {"call_id": id, "name": name, "input": arguments}:
            yield _call(id, name, arguments)
        case {"id": id, "function": {"name": name, "arguments": arguments}}:
            yield _call(id, name, arguments)
        case {"functionCall": {"name": name, **call}}:
            yield _call(call.get("id"), name, call.get("args", {}))
        case dict():
            yield from (call for name, item in value.items() if name != "tools" for call in calls_in(item))
        case list():
            yield from (call for item in value for call in calls_in(item))


def _call(id: Any, name: str, arguments: Any) -> Event:
    with suppress(ValueError, TypeError):
        arguments = json.loads(arguments)
    # Free text is a line of code, which may run commands.
    command = arguments.get("command") or arguments.get("cmd") if isinstance(arguments, dict) else arguments
    is_command = isinstance(command, str)
    text = str(command) if is_command else json.dumps(arguments)
    return Event(kind="tool-call", tool=SHELL if is_command else name, call_id=id, text=text)
