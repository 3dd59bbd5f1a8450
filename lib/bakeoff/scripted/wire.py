"""What the server needs from a vendor's wire format."""

import json
from collections.abc import Iterator
from typing import Any, Protocol

from bakeoff.core.events import Usage
from bakeoff.core.steps import Request, Step

Frame = dict[str, Any]

#: In place of a frame: the reply is half way, where the server can pause or break it.
HALF_WAY: Frame = {"type": "half-way"}


class Wire(Protocol):
    """A module with these names."""

    PATH: str
    #: Whether the vendor counts tokens written to its cache apart from other input.
    COUNTS_CACHE_WRITES: bool

    def read(self, body: str) -> Request: ...

    def side_reply(self, request: Request) -> Step: ...

    def frames(self, step: Step, request: Request, usage: Usage) -> Iterator[Frame]:
        """Server-sent events, each with a `type`. Raises `NotOffered` if the step's tool is not in the request."""

    def error(self, status: int) -> Frame: ...


def size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()) if value else 0


def text_of(content: str | list[dict[str, Any]] | None) -> str:
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content or [] if "text" in part)


def halves(text: str) -> tuple[str, str]:
    return text[: len(text) // 2], text[len(text) // 2 :]
