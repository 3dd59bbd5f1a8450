"""Calls `Codex`, or the low-level `CodexClient`, and turns its notifications into events."""

import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import openai_codex as codex
from openai_codex.client import CodexClient
from pydantic import BaseModel, RootModel

from bakeoff.core.events import SHELL, Emit, Event, Failure, Result, Usage
from bakeoff.core.native import Options, apply, build
from bakeoff.sdks.codex.answer import Answer

_CALLS = ["CodexConfig", "CodexClient", "thread_start", "thread_resume", "thread_fork", "turn", "trust_hooks"]
_TOOL_ITEMS = {"commandExecution", "fileChange", "mcpToolCall", "dynamicToolCall", "collabAgentToolCall", "webSearch"}
_EXITED = (codex.TransportClosedError, BrokenPipeError)


class Driver:
    def __init__(self, options: Options, emit: Emit) -> None:
        self._emit = emit
        self._handle: codex.TurnHandle | None = None
        wanted = build(options, codex, _CALLS)
        self._turn_arguments = wanted.get("turn", {})
        config = apply(codex.CodexConfig, wanted.get("CodexConfig", {}))
        self._client: Any
        if "CodexClient" in wanted:
            # Approval callbacks and in-process tools exist only here, where arguments have their wire names.
            self._client = apply(CodexClient, wanted["CodexClient"], config)
            self._client.start()
            try:
                self._thread = _low_level_thread(self._client, wanted)
            except _EXITED as error:
                raise _why_it_exited(self._client) from error
        else:
            self._client = _Codex(config)
            opener = next((name for name in ("thread_fork", "thread_resume") if name in wanted), "thread_start")
            self._thread = apply(getattr(self._client, opener), wanted.get(opener, {}))
        self._model = self._turn_arguments.get("model") or getattr(self._thread.read().thread, "model", None)
        emit(Event(kind="session", session_id=self._thread.id, model=self._model))

    def turn(self, prompt: str, options: Options) -> None:
        wanted = build(options, codex, ["thread_resume", "turn"])
        if "thread_resume" in wanted:
            self._thread = apply(self._client.thread_resume, wanted["thread_resume"])
        arguments = self._turn_arguments | wanted.get("turn", {})
        self._model = arguments.get("model", self._model)
        reader = _Reader(self._model, arguments.get("output_schema"))
        self._handle = handle = apply(self._thread.turn, arguments, prompt)
        for notification in handle.stream():
            payload = notification.payload
            known = isinstance(payload, BaseModel)
            fields = payload.model_dump(mode="json", by_alias=True) if known else payload.params
            first, *rest = list(reader.events(notification.method, fields)) or [Event(kind="other")]
            first.raw = {"method": notification.method, "params": fields}
            for event in (first, *rest):
                self._emit(event)

    def cancel(self) -> None:
        if self._handle:
            self._handle.interrupt()

    def close(self) -> None:
        self._client.close()


class _Codex(codex.Codex):
    def __init__(self, config: codex.CodexConfig) -> None:
        try:
            super().__init__(config)
        except _EXITED as error:
            raise _why_it_exited(self._client) from error


def _why_it_exited(client: CodexClient) -> Exception:
    """The SDK words its error when stdout closes, which can be before its other thread has read stderr."""
    if client._stderr_thread:
        client._stderr_thread.join(timeout=5)
    return codex.TransportClosedError(f"Codex exited at start-up: {client._stderr_tail()[-2000:]}")


def _low_level_thread(client: CodexClient, wanted: Mapping[str, dict[str, Any]]) -> codex.Thread:
    client.initialize()
    arguments = dict(wanted.get("thread_start", {}))
    if "trust_hooks" in wanted:
        # A hook is skipped, silently, until its hash is recorded as trusted.
        listed = client.request("hooks/list", {}, response_model=RootModel[dict[str, Any]]).root
        trusted = {h["key"]: {"trusted_hash": h["currentHash"]} for entry in listed["data"] for h in entry["hooks"]}
        arguments["config"] = arguments.get("config", {}) | {"hooks.state": trusted}
    return codex.Thread(client, client.thread_start(arguments).thread.id)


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
            cause = str(error.get("codexErrorInfo"))
            failure = "limit" if "BudgetExceeded" in cause else "harness" if "sandboxError" in cause else "provider"
        report = self._answer.report(self._schema) if self._schema is not None and failure is None else None
        return Result(
            status=turn["status"],
            says_success=turn["status"] == "completed",
            failure=failure,
            text=error.get("message") or self._last_message,
            report=report,
            headline_usage=self._total,
            session_usage=self._total,
        )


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
