"""Streams a Codex turn, and turns its notifications into events.

A recipe's `start()`, `resume(id)` and `fork(id)` give the client and a thread. It may also have `turn(thread, prompt)`,
`next_turn(client, thread, prompt)`, `cancel(client, handle)`, `steer(handle, text)` and `read(notifications)`.
"""

import json
import shlex
import traceback
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import openai_codex as codex
from openai_codex.client import CodexClient
from pydantic import BaseModel

from bakeoff.core.events import SHELL, Cause, Emit, Event, Failure, Result, Usage, cause_of
from bakeoff.core.recipe import Code
from bakeoff.sdks.codex.answer import Answer

_TOOL_ITEMS = {"commandExecution", "fileChange", "mcpToolCall", "dynamicToolCall", "collabAgentToolCall", "webSearch"}
_EXITED = (codex.TransportClosedError, BrokenPipeError)
_CAUSES: dict[str, Cause] = {
    "unauthorized": "key-refused",
    "usageLimitExceeded": "quota-spent",
    "contextWindowExceeded": "context-full",
}


class Driver:
    def __init__(self, code: Code, emit: Emit) -> None:
        self._code, self._emit = code, emit
        self._handle: codex.TurnHandle | None = None
        try:
            self._client, self._thread = code.open()
        except _EXITED as error:
            raise codex.TransportClosedError(f"Codex exited at start-up: {_stderr_of(error)}") from error
        self._model = getattr(self._thread.read().thread, "model", None)
        emit(Event(kind="session", session_id=self._thread.id, model=self._model))

    def turn(self, prompt: str, role: str) -> None:
        client = [self._client] if role == "next_turn" else []
        self._handle = handle = self._code.get(role, codex.Thread.turn)(*client, self._thread, prompt)
        reader, read, notifications = _Reader(self._model, self._code.get("SCHEMA")), self._code.get("read"), []
        for notification in handle.stream():
            payload = notification.payload
            known = isinstance(payload, BaseModel)
            fields = payload.model_dump(mode="json", by_alias=True) if known else payload.params
            events = list(reader.events(notification.method, fields)) or [Event(kind="other")]
            events[0].raw = {"method": notification.method, "params": fields}
            notifications += [notification] if read else []
            for event in events:
                if event.result and read:
                    event.result.read = read(notifications)
                self._emit(event)

    def cancel(self) -> None:
        if self._handle and (cancel := self._code.get("cancel")):
            cancel(self._client, self._handle)
        elif self._handle:
            self._handle.interrupt()

    def steer(self, text: str) -> None:
        self._code.get("steer")(self._handle, text)

    def close(self) -> None:
        self._client.close()


def _stderr_of(error: BaseException) -> str:
    """The SDK words its error when stdout closes, which can be before its other thread has read stderr."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if isinstance(client := frame.f_locals.get("self"), CodexClient) and client._stderr_thread:
            client._stderr_thread.join(timeout=5)
            return client._stderr_tail()[-2000:]
    return str(error)


class _Reader:
    def __init__(self, model: str | None, schema: Mapping[str, Any] | None) -> None:
        self._model = model
        self._schema = schema
        self._answer = Answer()
        self._last_message = ""
        self._last: Usage | None = None
        self._total: Usage | None = None

    def events(self, method: str, fields: Mapping[str, Any]) -> Iterator[Event]:
        item = fields.get("item") or {}
        if method == "item/started" and item["type"] in _TOOL_ITEMS:
            self._answer.tool_called()
        match method:
            case "item/agentMessage/delta":
                yield Event(kind="text-delta", text=fields["delta"])
            case "item/commandExecution/outputDelta":
                yield Event(kind="tool-output", call_id=fields["itemId"], text=fields["delta"])
            case "item/started" if item["type"] == "commandExecution":
                yield Event(kind="tool-call", tool=SHELL, call_id=item["id"], text=_unwrapped(item["command"]))
            case "item/started" if item["type"] in _TOOL_ITEMS:
                arguments = json.dumps(item.get("arguments") or item.get("changes") or {})
                yield Event(kind="tool-call", tool=item.get("tool") or item["type"], call_id=item["id"], text=arguments)
            case "item/completed" if item["type"] == "agentMessage":
                self._last_message = item["text"]
                self._answer.message(item["text"], item.get("phase"))
                yield Event(kind="text", text=item["text"])
            case "item/completed" if item["type"] in _TOOL_ITEMS:
                other = item.get("result") or item.get("contentItems") or item.get("error")
                text = item.get("aggregatedOutput") or (json.dumps(other) if other else "")
                ok = item.get("status") == "completed"
                yield Event(kind="tool-result", call_id=item["id"], text=text, ok=ok, exit_code=item.get("exitCode"))
                if item.get("status") == "declined":
                    yield Event(kind="denied", call_id=item["id"], text=item["type"])
            case "thread/tokenUsage/updated":
                total = _usage(fields["tokenUsage"]["total"])
                # The notification repeats when only the rate limits have changed.
                if total != self._total:
                    self._last, self._total = _usage(fields["tokenUsage"]["last"]), total
                    self._answer.response_ended()
                    yield Event(kind="usage", usage=self._last, model=self._model)
            case "error" if fields.get("willRetry"):
                yield Event(kind="retry", text=fields["error"]["message"])
            case "turn/completed":
                yield Event(kind="result", result=self._result(fields["turn"]))

    def _result(self, turn: Mapping[str, Any]) -> Result:
        error = turn.get("error") or {}
        failure: Failure | None = None
        if turn["status"] == "interrupted":
            failure = "cancelled"
        elif turn["status"] != "completed":
            kind = str(error.get("codexErrorInfo"))
            failure = "limit" if "BudgetExceeded" in kind else "harness" if "sandboxError" in kind else "provider"
        report = self._answer.report(self._schema) if self._schema is not None and failure is None else None
        return Result(
            status=turn["status"],
            says_success=turn["status"] == "completed",
            failure=failure,
            cause=_cause(error) if failure == "provider" else None,
            text=error.get("message") or self._last_message,
            report=report,
            headline_usage=self._total,
            session_usage=self._total,
        )


def _cause(error: Mapping[str, Any]) -> Cause | None:
    match error.get("codexErrorInfo"):
        case str(kind) if kind in _CAUSES:
            return _CAUSES[kind]
        case dict(variants):
            return next((cause_of(fields.get("httpStatusCode")) for fields in variants.values()), None)
    # A 400 has no type of its own, and its message is the provider's body.
    with suppress(ValueError, LookupError, TypeError):
        return cause_of(None, json.loads(error["message"])["error"]["code"])
    return None


def _unwrapped(command: str) -> str:
    """Codex reports `/bin/bash -c 'pytest'` where the model asked for `pytest`."""
    with suppress(ValueError):
        match shlex.split(command):
            case [_, "-c" | "-lc", inner]:
                return inner
    return command


def _usage(counts: Mapping[str, Any]) -> Usage:
    read, written = counts["cachedInputTokens"], counts.get("cacheWriteInputTokens") or 0
    fresh = counts["inputTokens"] - read - written
    return Usage(input=fresh, cache_read=read, cache_write=written, output=counts["outputTokens"])
