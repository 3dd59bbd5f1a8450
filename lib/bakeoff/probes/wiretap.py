"""A reader's own program, run in a worker against the scripted model, with all that passed between the two."""

import asyncio
import inspect
import json
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import partial, wraps
from io import StringIO
from typing import Any, Literal

from bakeoff.core import own_code
from bakeoff.core.errors import InputError
from bakeoff.core.events import Emit, Event, Evidence, Result
from bakeoff.core.recipe import Code, Recipe
from bakeoff.core.sdk import Sdk
from bakeoff.core.steps import Call, Read, Request, Say, Script, Shell, Step, Write
from bakeoff.isolation.redact import Redactor
from bakeoff.isolation.session import WORKER_LOG, Session
from bakeoff.isolation.workspace import Workspace, network
from bakeoff.lab.lab import OFFLINE_LIMITS
from bakeoff.scripted.server import ScriptedServer, dialects
from bakeoff.scripted.wire import Body, Json, Tool, text_of

#: Who is asked, where one list of replies serves every request.
ANYONE = "the model"
_UNSCRIPTED = "an agent with no script"


@dataclass(frozen=True)
class Moment:
    """A request with its reply, or a line that the program printed."""

    kind: Literal["request", "printed"]
    text: str
    agent: str = ""
    #: The conversation that the request held: who said each thing, and what.
    held: list[tuple[str, str]] = field(default_factory=list)
    tools: list[Tool] = field(default_factory=list)
    tokens: int = 0


@dataclass(frozen=True)
class Tapped:
    sdk: str
    version: str
    evidence: Evidence
    call: str
    process: int
    moments: list[Moment]
    #: What the function returned, as JSON would hold it.
    value: Any
    #: What it raised, or why it did not finish.
    error: str
    #: The hosts that it tried to reach, all in vain.
    refused: list[str]
    stderr: str

    @property
    def requests(self) -> list[Moment]:
        return [moment for moment in self.moments if moment.kind == "request"]

    @property
    def printed(self) -> list[str]:
        return [moment.text for moment in self.moments if moment.kind == "printed"]


def wiretap(sdk: Sdk, program: Callable[..., object], script: object, arguments: Mapping[str, object]) -> Tapped:
    if sdk.offline_evidence != "observed":
        raise InputError(f"{sdk.title} can't be pointed at the scripted model, so there is no wire to read.")
    cast, recipe = _Cast(script), _recipe(program, arguments)
    with Workspace() as workspace, ScriptedServer(cast) as server:
        variables = {**network(server.url), **sdk.offline(server.url, workspace.home).environment}
        preload = sdk.driver if isinstance(sdk.driver, str) else None
        with Session(_Runner, recipe, workspace, variables, preload) as session:
            turn = session.ask("", timeout=OFFLINE_LIMITS.seconds)
        redact = Redactor(workspace.placeholders).text
        stderr = (workspace.root / WORKER_LOG).read_text(errors="replace")
    # Both processes read the machine's one monotonic clock.
    timed = [(event.raw, Moment("printed", redact(event.text))) for event in turn.of("other")]
    timed += [(request.time, _moment(request, cast, redact)) for request in server.requests]
    given = ", ".join(f"{name}={_briefly(value)}" for name, value in arguments.items())
    return Tapped(
        sdk=sdk.name,
        version=sdk.version,
        evidence=sdk.offline_evidence,
        call=redact(f"{program.__name__}({given})"),
        process=session.pid,
        moments=[moment for _, moment in sorted(timed, key=lambda pair: pair[0])],
        value=turn.result.read,
        error=redact(turn.result.text),
        refused=list(dict.fromkeys(server.refused)),
        stderr=redact(stderr),
    )


def _recipe(program: Callable[..., object], arguments: Mapping[str, object]) -> Recipe:
    if not inspect.isfunction(program):
        if inspect.iscoroutine(program):
            program.close()
        raise InputError("Give the function itself, without calling it, and its arguments as keywords.")
    try:
        inspect.signature(program).bind(**arguments)
    except TypeError as error:
        raise InputError(f"{program.__name__}: {error}.") from None
    call = partial(program, **arguments)
    own_code.require_sendable(wraps(program)(lambda: call()))
    return Recipe(roles=partial(dict, start=call))


class _Cast:
    """A model with one script for each agent. An agent's name is not on the wire, but its instructions are."""

    def __init__(self, script: object) -> None:
        self._by_name = isinstance(script, Mapping)
        parts = script if isinstance(script, Mapping) else {ANYONE: script}
        self._scripts = {str(name): Script(*_steps(replies)) for name, replies in parts.items()}

    def agent(self, request: Request) -> str:
        if not self._by_name:
            return ANYONE
        instructions = _body(request).system
        found = {name: re.search(rf"(?<!\w){re.escape(name)}(?!\w)", instructions) for name in self._scripts}
        # Instructions may go on to mention other agents.
        return min(((at.start(), name) for name, at in found.items() if at), default=(0, _UNSCRIPTED))[1]

    def __call__(self, request: Request) -> Step:
        return self._scripts.get(self.agent(request), Script())(request)


def _steps(replies: object) -> Iterator[Step]:
    for reply in replies if isinstance(replies, list | tuple) else [replies]:
        if not isinstance(reply, str | Call | Shell | Read | Write):
            raise InputError(f"A reply in a script is a text or a step, such as Call('tool', {{}}), not {reply!r}.")
        yield Say(reply) if isinstance(reply, str) else reply


def _body(request: Request) -> Body:
    path = request.path.partition("?")[0]
    wire = next(dialect.wire for dialect in dialects() if path.endswith(dialect.wire.PATH))
    return wire.read(json.loads(request.body), path)


def _moment(request: Request, cast: _Cast, redact: Callable[[str], str]) -> Moment:
    body = _body(request)
    match request.step:
        case Say(text=text):
            reply = f"says: {text}"
        case Call(tool=tool, arguments=arguments):
            reply = f"calls {tool}({json.dumps(arguments) if arguments else ''})"
        case step:
            reply = repr(step)
    items = next(body.fields[name] for name in ("input", "messages", "contents") if name in body.fields)
    held = [(who, redact(text)) for who, text in _conversation(items)]
    tokens = request.usage.total if request.usage else 0
    return Moment("request", redact(reply), cast.agent(request), held, list(body.tools), tokens)


def _conversation(items: str | list[Json], role: str = "user") -> Iterator[tuple[str, str]]:
    """`Body.history` will not do: it leaves out what a model said, where an SDK can put a whole history."""
    for item in [{"text": items}] if isinstance(items, str) else items:
        if item.get("type") == "tool_result" or "output" in item:
            yield "result", text_of(item.get("output") or item.get("content"))
        elif "name" in item:
            yield "call", item["name"]
        elif item.get("type") == "additional_tools":
            continue
        elif "content" in item:
            yield from _conversation(item["content"] or [], item.get("role", role))
        else:
            yield role, item["text"] if "text" in item else json.dumps(item)


def _briefly(value: object) -> str:
    return repr(value) if len(repr(value)) <= 80 else f"<{type(value).__name__}, {len(str(value)):,} characters>"


class _Lines(StringIO):
    """Standard output, as an event for each line."""

    def __init__(self, emit: Emit) -> None:
        self._emit, self._begun = emit, ""

    def write(self, text: str) -> int:
        *lines, self._begun = (self._begun + text).split("\n")
        for line in lines:
            self._emit(Event(kind="other", text=line, raw=time.monotonic()))
        return len(text)

    def finish(self) -> None:
        self.write("\n" * bool(self._begun))


class _Runner:
    """The driver. What the program raises is one of its outcomes, and no fault of ours."""

    def __init__(self, code: Code, emit: Emit) -> None:
        self._code, self._emit = code, emit

    def turn(self, prompt: str, role: str) -> None:
        lines = _Lines(self._emit)
        try:
            with redirect_stdout(lines):
                value = self._code.open()
                value = asyncio.run(value) if inspect.iscoroutine(value) else value
            result = Result(status="returned", read=json.loads(json.dumps(value, default=str)))
        except (Exception, SystemExit) as error:
            result = Result(status="raised", text=f"{type(error).__name__}: {error}")
        lines.finish()
        self._emit(Event(kind="result", result=result))

    def cancel(self) -> None:
        os._exit(1)

    def close(self) -> None: ...
