"""Streams a run of the Agents SDK, and turns its events into ours.

A recipe's `start()`, `resume(id)` and `fork(id)` give an `Agent`, alone or with the keywords of `Runner.run_streamed`.
They may be coroutines, and so may `turn(agent, prompt, options)`, which gives the result, streamed or not. A recipe may
also have `cancel(result)`, `steer(options, text)` and `read(result)`. MCP servers are connected for each turn.
"""

import asyncio
import inspect
import json
from collections.abc import Iterator
from contextlib import AsyncExitStack
from typing import Any

import agents
import agents.sandbox.sandboxes.unix_local
import httpx2
import openai
import openai.resources.responses
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from bakeoff.core.events import SHELL, Emit, Event, Failure, Result, Usage, cause_of
from bakeoff.core.recipe import Code
from bakeoff.scripted.wire import ToolOutput, text_of
from bakeoff.sdks.openai_agents.dialect import DIALECT, command_of

_TRIPWIRES = (
    agents.InputGuardrailTripwireTriggered,
    agents.OutputGuardrailTripwireTriggered,
    agents.ToolInputGuardrailTripwireTriggered,
    agents.ToolOutputGuardrailTripwireTriggered,
)
_OF_THE_PROVIDER = (
    openai.APIError,
    httpx2.TransportError,
    agents.ModelBehaviorError,
    agents.ModelRefusalError,
    agents.ModelTimeoutError,
)


class Driver:
    def __init__(self, code: Code, emit: Emit) -> None:
        self._code, self._emit = code, emit
        self._loop = asyncio.new_event_loop()
        self._result: agents.RunResultStreaming | None = None
        self._cancelled = False
        opened = self._loop.run_until_complete(_called(code.open))
        self._agent, self._options = opened if isinstance(opened, tuple) else (opened, {})
        emit(Event(kind="session", session_id=getattr(self._options.get("session"), "session_id", None)))

    def turn(self, prompt: str, role: str) -> None:
        self._result, self._cancelled = None, False
        self._emit(Event(kind="result", result=self._loop.run_until_complete(self._turn(prompt, role))))

    async def _turn(self, prompt: str, role: str) -> Result:
        async with AsyncExitStack() as servers:
            for server in self._agent.mcp_servers:
                await server.connect()
                servers.push_async_callback(server.cleanup)
            result = await _called(self._code.get(role, _streamed), self._agent, prompt, self._options)
            reader, error = _Reader(result), None
            try:
                await self._follow(result, reader)
            except (agents.AgentsException, *_OF_THE_PROVIDER) as raised:
                error = raised
        for event in reader.news():
            self._emit(event)
        ending = _ending(result, error, self._cancelled)
        ending.headline_usage = _usage(result.context_wrapper.usage)
        ending.read = read(result) if (read := self._code.get("read")) else None
        return ending

    async def _follow(self, result: agents.RunResult | agents.RunResultStreaming, reader: "_Reader") -> None:
        if isinstance(result, agents.RunResult):
            for event in (event for item in result.new_items for event in reader.item(item)):
                self._emit(event)
            return
        self._result = result
        self._stop_if_cancelled()
        async for streamed in result.stream_events():
            events = list(reader.events(streamed)) or [Event(kind="other")]
            events[0].raw = _raw(streamed)
            for event in (*events, *reader.news()):
                self._emit(event)

    def cancel(self) -> None:
        self._cancelled = True
        self._loop.call_soon_threadsafe(self._stop_if_cancelled)

    def steer(self, text: str) -> None:
        self._loop.call_soon_threadsafe(self._code.get("steer"), self._options, text)

    def _stop_if_cancelled(self) -> None:
        if self._result and self._cancelled:
            self._code.get("cancel", agents.RunResultStreaming.cancel)(self._result)

    def close(self) -> None:
        # The SDK does this as a program exits, which a worker does without running such hooks.
        agents.tracing.get_trace_provider().shutdown()


def _streamed(agent: agents.Agent, prompt: str, options: dict[str, Any]) -> agents.RunResultStreaming:
    return agents.Runner.run_streamed(agent, prompt, **options)


async def _called(function: Any, *arguments: object) -> Any:
    given = function(*arguments)
    return await given if inspect.isawaitable(given) else given


class _Reader:
    def __init__(self, result: agents.RunResult | agents.RunResultStreaming) -> None:
        self._result = result
        self._model: str | None = None
        self._commands: set[str | None] = set()
        # A run that goes on from a saved state begins with the earlier ones.
        yet_to_run = isinstance(result, agents.RunResultStreaming)
        self._responses = yet_to_run * len(result.context_wrapper.usage.request_usage_entries)
        self._guarded = yet_to_run * len(result.tool_input_guardrail_results)

    def events(self, streamed: agents.StreamEvent) -> Iterator[Event]:
        if isinstance(streamed, agents.RawResponsesStreamEvent):
            if streamed.data.type == "response.output_text.delta":
                yield Event(kind="text-delta", text=streamed.data.delta)
            elif streamed.data.type == "response.created":
                self._model = streamed.data.response.model or self._model
                yield Event(kind="other", model=self._model)
        elif isinstance(streamed, agents.RunItemStreamEvent):
            yield from self.item(streamed.item)

    def item(self, item: agents.RunItem) -> Iterator[Event]:
        fields = _fields(item.raw_item)
        id = fields.get("call_id") or fields.get("id")
        if isinstance(item, agents.MessageOutputItem):
            yield Event(kind="text", text=agents.ItemHelpers.text_message_output(item))
        elif isinstance(item, agents.ToolCallItem | agents.HandoffCallItem):
            tool = fields.get("name") or fields["type"]
            arguments = fields.get("arguments") or fields.get("input") or json.dumps(fields.get("action"))
            if (command := command_of(tool, arguments)) is not None:
                self._commands.add(id)
                tool, arguments = SHELL, command
            yield Event(kind="tool-call", tool=tool, call_id=id, text=arguments)
        elif isinstance(item, agents.ToolCallOutputItem | agents.HandoffOutputItem):
            output = fields.get("output")
            told = DIALECT.result(ToolOutput(text_of(output) if isinstance(output, str | list) else json.dumps(output)))
            code = told.exit_code if id in self._commands else None
            yield Event(kind="tool-result", call_id=id, text=told.text, ok=told.exit_code == 0, exit_code=code)

    def news(self) -> Iterator[Event]:
        """What is in the result and in no event: a nested agent's responses, and a guardrail's refusals."""
        for response in self._result.context_wrapper.usage.request_usage_entries[self._responses :]:
            self._responses += 1
            yield Event(kind="usage", usage=_usage(response), model=self._model)
        for guarded in self._result.tool_input_guardrail_results[self._guarded :]:
            self._guarded += 1
            if guarded.output.behavior["type"] != "allow":
                yield Event(kind="denied", text=guarded.guardrail.get_name())


def _ending(result: agents.RunResultStreaming, error: Exception | None, cancelled: bool) -> Result:
    """The SDK has no status: a run returns, raises, or stops with calls that wait for approval."""
    if error:
        name = type(error).__name__
        cause = (
            cause_of(getattr(error, "status_code", None), error.code) if isinstance(error, openai.APIError) else None
        )
        return Result(status=f"raised {name}", failure=_failure(error, result), cause=cause, text=f"{name}: {error}")
    if result.interruptions:
        waiting = ", ".join(str(call.name) for call in result.interruptions)
        return Result(status="interrupted", failure="cancelled", text=f"It waits for the approval of {waiting}.")
    if cancelled and result.final_output is None:
        return Result(status="cancelled", failure="cancelled")
    output = result.final_output
    report = None if result.last_agent.output_type in (None, str) else to_jsonable_python(output, fallback=repr)
    text = output if isinstance(output, str) else json.dumps(to_jsonable_python(output, fallback=repr))
    return Result(status="returned", says_success=True, text=text, report=report)


def _failure(error: Exception, result: agents.RunResultStreaming) -> Failure:
    if isinstance(error, agents.MaxTurnsExceeded):
        return "limit"
    if isinstance(error, _TRIPWIRES):
        return "cancelled"
    # It stands for a response that the provider failed, too, and then the model's stage is where it was raised.
    if isinstance(error, agents.ModelBehaviorError) and result.failure_stage != "model":
        return "schema" if result.current_agent.output_type else "provider"
    return "provider" if isinstance(error, _OF_THE_PROVIDER) else "harness"


def _usage(counts: agents.Usage | agents.usage.RequestUsage) -> Usage:
    details = counts.input_tokens_details
    read, written = details.cached_tokens or 0, getattr(details, "cache_write_tokens", 0) or 0
    fresh = counts.input_tokens - read - written
    return Usage(input=fresh, cache_read=read, cache_write=written, output=counts.output_tokens)


def _fields(raw: Any) -> dict[str, Any]:
    if isinstance(raw, BaseModel):
        return raw.model_dump(mode="json", exclude_unset=True, warnings=False)
    return dict(raw)


def _raw(streamed: agents.StreamEvent) -> dict[str, Any]:
    if isinstance(streamed, agents.RawResponsesStreamEvent):
        return {"type": streamed.type, "data": _fields(streamed.data)}
    if isinstance(streamed, agents.RunItemStreamEvent):
        return {"type": streamed.type, "name": streamed.name, "item": _fields(streamed.item.raw_item)}
    return {"type": streamed.type, "agent": streamed.new_agent.name}
