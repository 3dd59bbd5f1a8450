"""A wire is an HTTP protocol for a model. It reads a request and frames a reply, and knows no harness's tools."""

import itertools
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol
from uuid import uuid4

from bakeoff.core.events import Usage

Json = dict[str, Any]

#: In place of a frame: the reply is half way, where the server can pause or break it.
HALF_WAY: Json = {"type": "half-way"}
#: In place of a frame: the line with which some wires end a stream.
DONE: Json = {"type": "done"}
NO_PARAMETERS: Json = {"type": "object", "properties": {}}
_CALLS = itertools.count()


@dataclass(frozen=True)
class Tool:
    name: str
    description: str = ""
    #: Empty if the request does not say what the tool takes.
    schema: Json = field(default_factory=dict)
    #: The vendor runs it, on its own machines.
    hosted: bool = False


@dataclass(frozen=True)
class UserMessage:
    texts: Sequence[str]


@dataclass(frozen=True)
class ModelMessage:
    #: The names of the tools that it called.
    calls: Sequence[str]


@dataclass(frozen=True)
class ToolOutput:
    text: str
    #: Only some wires have a field for these.
    failed: bool = False
    exit_code: int | None = None
    call_id: str = ""


Entry = UserMessage | ModelMessage | ToolOutput


@dataclass(frozen=True)
class Body:
    """A request's body, in the terms that all wires share."""

    #: As it was sent.
    fields: Json
    history: Sequence[Entry]
    tools: Sequence[Tool]
    tool_bytes: int
    system: str = ""
    #: What the final text has to match, if anything.
    output_schema: Json = field(default_factory=dict)
    streamed: bool = True
    #: The one tool that the model is made to call, which is how some programs ask for a report.
    forced_tool: str | None = None
    #: Not from the request: the tool that is to take commands in place of the dialect's choice, and its arguments.
    shell: tuple[str, Callable[[str], Json]] | None = None


@dataclass(frozen=True)
class Text:
    text: str
    phase: str | None = None


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Any
    #: The tool takes plain text, not JSON.
    free_form: bool = False
    #: The tool that it leads to, if it is a line of code that calls another.
    inner: str = ""


Part = Text | ToolCall


@dataclass(frozen=True)
class Reply:
    parts: Sequence[Part]
    #: None leaves the counts out.
    usage: Usage | None
    #: The provider fails after the parts have been sent.
    then_fail: bool = False
    #: Leave out the fields that only a vendor's general client library needs.
    terse: bool = False


class Wire(Protocol):
    """A module with these names."""

    @property
    def PATH(self) -> str | tuple[str, ...]:
        """How a request's path ends."""

    #: Whether the vendor counts tokens written to its cache apart from other input.
    COUNTS_CACHE_WRITES: bool

    def read(self, fields: Json, path: str) -> Body: ...

    def frames(self, reply: Reply, body: Body) -> Iterator[Json]:
        """Server-sent events, named by their `type` if any; or, if the request is not streamed, the one response."""

    def error(self, status: int) -> Json: ...


def call_id(prefix: str) -> str:
    """Ids sort in the order of the calls, which results need not keep."""
    return f"{prefix}_{next(_CALLS):08x}{uuid4().hex[:24]}"


def size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()) if value else 0


def texts_of(content: str | list[Json] | None) -> list[str]:
    return [content] if isinstance(content, str) else [part["text"] for part in content or [] if "text" in part]


def text_of(content: str | list[Json] | None) -> str:
    return "\n".join(texts_of(content))


def halves(text: str) -> tuple[str, str]:
    return text[: len(text) // 2], text[len(text) // 2 :]
