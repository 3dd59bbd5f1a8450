"""The one stream of typed events that every driver emits."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Evidence = Literal["live", "observed", "simulated", "documented"]
Failure = Literal["provider", "limit", "schema", "cancelled", "unsupported", "harness"]
#: Why the provider failed a turn, where asking again would not help.
Cause = Literal["key-refused", "quota-spent", "context-full"]
Kind = Literal[
    "prompt",  # what we sent: text
    "session",  # session_id, and model if known
    "text-delta",  # text
    "text",  # a whole message: text
    "tool-call",  # tool, call_id; text is the command of a shell call, else the arguments
    "tool-output",  # output of a command that is still running: call_id, text
    "tool-result",  # call_id, text, ok, and exit_code if known
    "denied",  # the SDK says that it refused a call: text
    "usage",  # one model response ended: usage for that response alone, and model
    "retry",  # text
    "cancel",  # we asked the SDK to stop
    "result",  # the turn ended: result
    "other",
]

#: `Event.tool` for a shell command, whatever the SDK calls it. Other tools keep their own names.
SHELL = "shell"


#: Offline, token counts are estimated from sizes.
BYTES_PER_TOKEN = 4


class Usage(BaseModel):
    """Four token counts that do not overlap."""

    model_config = ConfigDict(frozen=True)

    input: int = 0
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})

    def __sub__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count - getattr(other, name) for name, count in self})

    @property
    def total(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.output

    @property
    def is_possible(self) -> bool:
        """A gateway that reports more cached tokens than input leaves a count below zero."""
        return all(count >= 0 for _, count in self)


class Result(BaseModel):
    """How a turn ended."""

    #: The SDK's own status word, and whether that word means success.
    status: str = ""
    says_success: bool = False
    #: Our reading of everything the SDK said. None is a turn that really completed.
    failure: Failure | None = None
    #: From a status code or a typed error, never from a message's words. None for a failure that may pass.
    cause: Cause | None = None
    #: The final text, or the error.
    text: str = ""
    #: What came by the SDK's structured route, not yet validated.
    report: Any = None
    #: What the recipe's `read` made of the SDK's messages.
    read: Any = None
    #: The figure in the SDK's most obvious usage field, whatever it turns out to cover.
    headline_usage: Usage | None = None
    #: Running totals since the session began, where the SDK keeps them.
    session_usage: Usage | None = None
    session_cost_usd: float | None = None
    #: What the vendor says it charged for this turn.
    billed_usd: float | None = None


_CAUSES: dict[object, Cause] = {
    401: "key-refused",
    402: "quota-spent",
    403: "key-refused",
    # OpenAI's API sends these as a 429 and a 400.
    "insufficient_quota": "quota-spent",
    "context_length_exceeded": "context-full",
}


def cause_of(http_status: int | None, error_code: str | None = None) -> Cause | None:
    return _CAUSES.get(error_code) or _CAUSES.get(http_status)


class Event(BaseModel):
    kind: Kind
    #: Seconds since the session was opened.
    time: float = 0.0
    text: str = ""
    tool: str | None = None
    call_id: str | None = None
    ok: bool | None = None
    exit_code: int | None = None
    session_id: str | None = None
    model: str | None = None
    usage: Usage | None = None
    result: Result | None = None
    #: The SDK's payload. Where one payload gives several events, the first carries it.
    raw: Any = None


Emit = Callable[[Event], None]
