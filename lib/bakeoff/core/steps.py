"""What the scripted model can do, in one vocabulary for every vendor, and what it sees of a request."""

import shlex
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any

from bakeoff.core.events import Usage


@dataclass(frozen=True)
class Say:
    """End the turn with text. With `pause`, the reply stops half way until that event is set."""

    text: str
    pause: threading.Event | None = None
    #: Token counts to send in place of the estimate.
    usage: Usage | None = None


@dataclass(frozen=True)
class Shell:
    """Run a command. With `escalate`, ask to run it outside the sandbox, as the SDK's own prompt teaches a model to."""

    command: str
    escalate: bool = False
    #: How long to ask the SDK to wait for it.
    seconds: float = 600


@dataclass(frozen=True)
class Write:
    """Create a file with the SDK's editing tool."""

    path: str
    text: str


@dataclass(frozen=True)
class Read:
    """Read a file with the SDK's reading tool, or with the shell where it has none."""

    path: str

    @property
    def as_shell(self) -> Shell:
        return Shell(f"cat {shlex.quote(self.path)}")


@dataclass(frozen=True)
class Call:
    """Call the offered tool whose name ends in `tool`, since each SDK adds its own prefix."""

    tool: str
    #: By name. A tool that takes plain text is given a string.
    arguments: Any = field(default_factory=dict)


@dataclass(frozen=True)
class Delegate:
    """Start a subagent."""

    prompt: str
    #: Which of the harness's subagents, where it has several.
    kind: str = "general-purpose"
    #: Ask not to wait for it, where the harness would.
    background: bool = False


@dataclass(frozen=True)
class Together:
    """Several calls in one response."""

    steps: "tuple[Step, ...]"


@dataclass(frozen=True)
class Report:
    """Answer by the SDK's structured route. With `then_fail`, the turn goes on to fail at the provider."""

    fields: Any
    then_fail: bool = False


@dataclass(frozen=True)
class Messages:
    """One response of any number of messages, each a text and its phase, and `then` a tool call."""

    said: tuple[tuple[str, str | None], ...] = ()
    then: Shell | Call | None = None
    #: Token counts to send in place of the estimate.
    usage: Usage | None = None


@dataclass(frozen=True)
class Fail:
    """Answer with an HTTP error and the vendor's error body."""

    status: int


@dataclass(frozen=True)
class Break:
    """Begin a reply, then `cut` the connection, `stall`, or `drip` keep-alive bytes for ever."""

    how: str = "cut"


Step = Say | Shell | Write | Read | Call | Delegate | Together | Report | Messages | Fail | Break


@dataclass(frozen=True)
class ToolResult:
    text: str
    #: A command's exit code where the SDK passed one on; 0 for any other success; None for any other failure.
    exit_code: int | None
    #: A program's own tool gave only text, so that 0 is no more than the lack of an error.
    code_is_assumed: bool = field(default=False, compare=False)


@dataclass
class Request:
    """One request, as a model would see it."""

    model: str
    #: The text of the user messages since the previous turn ended.
    prompt: str
    #: The tool results since that prompt.
    results: list[ToolResult]
    tools: list[str]
    #: The whole body, for looking for a marker in.
    body: str
    system_bytes: int = 0
    tool_bytes: int = 0
    #: A request that the SDK makes for itself, such as a title or an approval review. It takes no scripted step.
    side: bool = False
    #: Whether it offers a tool for a step.
    offers: Callable[[Step], bool] = field(default=lambda step: True, repr=False)
    #: The schema that a report must fit, if any; the tool that takes it, if not `Report`; and the last call.
    report_schema: dict[str, Any] = field(default_factory=dict)
    report_tool: str | None = None
    last_call: str | None = None
    #: Filled in by the server: when it came (`time.monotonic`), the reply, and the usage that was sent with it.
    time: float = 0.0
    step: Step | None = None
    usage: Usage | None = None
    #: The path with its query string, and the headers by their names in lower case.
    path: str = ""
    headers: dict[str, str] = field(default_factory=dict, repr=False)


Model = Callable[[Request], Step]


class Script:
    """A model that takes the given steps in order, and then says "Done.", or with `repeat` the last one for ever."""

    def __init__(self, *steps: Step, repeat: bool = False) -> None:
        self._steps = iter(steps)
        self._afterwards = steps[-1] if repeat else Say("Done.")

    def __call__(self, request: Request) -> Step:
        return next(self._steps, self._afterwards)


def expanded(value: Any, expand: Callable[[str], object]) -> Any:
    """The step, with each of its texts passed through `expand`."""
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{each.name: expanded(getattr(value, each.name), expand) for each in fields(value)})
    if isinstance(value, dict):
        return {expanded(name, expand): expanded(item, expand) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(expanded(item, expand) for item in value)
    return expand(value) if isinstance(value, str) else value
