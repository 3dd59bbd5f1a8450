"""What a request and its response show of an agent's run, on any of the wires."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from pydantic.alias_generators import to_snake

from bakeoff.core.cost import Terms
from bakeoff.core.events import SHELL, Event, Usage
from bakeoff.scripted.wire import Json

#: No model writes more in one response.
_LONGEST_REPLY = 128_000


class Answer:
    """A whole response, or a stream."""

    def __init__(self, raw: str) -> None:
        self.raw, self.frames = raw, list[Json]()
        for text in (raw, *re.findall(r"(?m)^data: ?(.*)", raw)):
            with suppress(ValueError):
                self.frames += _objects(frames if isinstance(frames := json.loads(text), list) else [frames])
        #: What may hold counts, or an error.
        self.holders = _objects(each for f in self.frames for each in (f, f.get("message"), f.get("response")))
        errors = (
            each.get("error") or each for each in self.holders if each.get("error") or each.get("type") == "error"
        )
        self.error = next(errors, None)
        self.error_code = str(self.error.get("code")) if isinstance(self.error, dict) else None
        kinds = [frame.get("type") for frame in self.frames]
        #: Anthropic's first frame has counts too, which would pass for the whole.
        self.is_cut_short = "message_start" in kinds and "message_delta" not in kinds
        self.text = "".join(text for frame in self.frames for text in _texts_in(frame))

    @property
    def usage(self) -> Usage | None:
        """Later counts replace earlier ones. Zeros say nothing."""
        counts = _counts(self.holders)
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


def terms_in(*holders: Json) -> Terms:
    """Those that a request asks for, or that a response was served on."""
    counts = _counts(holders)
    named = {
        name: str(each[name]) for each in (*holders, counts) for name in ("service_tier", "speed") if each.get(name)
    }
    tiers = tuple(pair for pair in named.items() if pair[1] not in ("auto", "default", "standard", "standard_only"))
    return Terms(tiers, int((counts.get("cache_creation") or {}).get("ephemeral_1h_input_tokens") or 0))


def most_output(request: Json) -> int:
    """The tokens that a request lets the model write."""
    settings = request | next(iter(_objects(map(request.get, ("generationConfig", "generation_config")))), {})

    def largest(names: str, otherwise: int) -> int:
        found = (n for name, n in settings.items() if re.fullmatch(names, to_snake(name)) and isinstance(n, int))
        return max((n for n in found if n > 0), default=otherwise)

    return largest("max_(completion_|output_)?tokens", _LONGEST_REPLY) * largest("n|candidate_count", 1)


def _objects(values: Iterable[object]) -> list[Json]:
    return [value for value in values if isinstance(value, dict)]


def _counts(holders: Iterable[Json]) -> Json:
    found = _objects(holder.get("usage") or holder.get("usageMetadata") for holder in holders)
    return {name: count for counts in found for name, count in counts.items() if count}


def _texts_in(value: object) -> Iterator[str]:
    """What the model says. Of OpenAI's Responses, whose frames repeat it, only the last is read."""
    match value:
        case {"type": str(kind), "response": dict(response)} if kind.startswith("response."):
            yield from _texts_in(response.get("output"))
        case {"type": str(kind)} if kind.startswith(("response.", "reasoning")):
            return
        case {"text": str(text)} | {"content": str(text)}:
            yield text
        case dict():
            inner = ("output", "content", "choices", "message", "delta", "candidates", "parts")
            yield from _texts_in([value.get(name) for name in inner])
        case list():
            yield from (text for item in value for text in _texts_in(item))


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
