"""Calls `ClaudeSDKClient` and turns its messages into events.

A recipe's `start()`, `resume(id)` and `fork(id)` give `ClaudeAgentOptions`. It may also have `async cancel(client)`,
`async steer(client, text)` and `read(messages)`.
"""

import dataclasses
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import Any

import claude_agent_sdk as claude
from anyio.from_thread import start_blocking_portal

from bakeoff.core.events import SHELL, Cause, Emit, Event, Failure, Result, Usage, cause_of
from bakeoff.core.recipe import Code

_FAILURES: dict[str, Failure] = {
    "error_max_turns": "limit",
    "error_max_budget_usd": "limit",
    "error_max_structured_output_retries": "schema",
}
#: By the error of the last message, or the reason for which the turn ended.
_CAUSES: dict[str | None, Cause] = {
    "authentication_failed": "key-refused",
    "billing_error": "quota-spent",
    "prompt_too_long": "context-full",
}


class Driver:
    def __init__(self, code: Code, emit: Emit) -> None:
        self._code, self._emit, self._reader = code, emit, _Reader()
        client = claude.ClaudeSDKClient(code.open())
        self._open = ExitStack()
        self._portal = self._open.enter_context(start_blocking_portal())
        self._client = self._open.enter_context(self._portal.wrap_async_context_manager(client))

    def turn(self, prompt: str, role: str) -> None:
        self._portal.call(self._turn, prompt)

    async def _turn(self, prompt: str) -> None:
        await self._client.query(prompt)
        read, messages, ending = self._code.get("read"), [], None
        async for message in self._client.receive_response():
            events = list(self._reader.events(message)) or [Event(kind="other")]
            events[0].raw = {"type": type(message).__name__, **dataclasses.asdict(message)}
            messages += [message] if read else []
            for event in events:
                if event.result:
                    # A subagent in the background that is waited for brings a further result.
                    ending, event.result.read = event, read(messages) if read else None
                else:
                    self._emit(event)
        if ending:
            self._emit(ending)

    def cancel(self) -> None:
        # Cancelling the asyncio task instead would leave the agent working for several seconds.
        self._portal.call(self._code.get("cancel", claude.ClaudeSDKClient.interrupt), self._client)

    def steer(self, text: str) -> None:
        self._portal.call(self._code.get("steer"), self._client, text)

    def close(self) -> None:
        self._open.close()


class _Reader:
    def __init__(self) -> None:
        self._response: dict[str, Any] = {}
        self._last_report: Any = None
        self._last_error: str | None = None
        self._shell_calls: set[str] = set()

    def events(self, message: object) -> Iterator[Event]:
        if isinstance(message, claude.AssistantMessage) and message.parent_tool_use_id is None:
            self._last_error = message.error
        match message:
            case claude.StreamEvent():
                yield from self._stream(message.event)
            case claude.SystemMessage(subtype="init"):
                yield Event(kind="session", session_id=message.data["session_id"], model=message.data.get("model"))
            case claude.SystemMessage(subtype="api_retry"):
                yield Event(kind="retry", text=f"{message.data.get('error_status')} {message.data.get('error')}")
            case claude.AssistantMessage() | claude.UserMessage() if not isinstance(message.content, str):
                for block in message.content:
                    yield from self._block(block, from_model=isinstance(message, claude.AssistantMessage))
            case claude.ResultMessage():
                for denial in message.permission_denials or []:
                    yield Event(kind="denied", call_id=denial.get("tool_use_id"), text=denial.get("tool_name", ""))
                yield Event(kind="result", session_id=message.session_id, result=self._result(message))

    def _stream(self, event: Mapping[str, Any]) -> Iterator[Event]:
        match event:
            case {"type": "message_start", "message": message}:
                self._response = message
            case {"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}}:
                yield Event(kind="text-delta", text=text)
            case {"type": "message_delta", "usage": final}:
                counts = self._response.get("usage", {}) | {name: n for name, n in final.items() if n is not None}
                yield Event(kind="usage", usage=_usage(counts), model=self._response.get("model"))

    def _block(self, block: object, from_model: bool) -> Iterator[Event]:
        match block:
            case claude.TextBlock() if from_model:
                yield Event(kind="text", text=block.text)
            case claude.ToolUseBlock(name="Bash"):
                self._shell_calls.add(block.id)
                yield Event(kind="tool-call", tool=SHELL, call_id=block.id, text=str(block.input.get("command", "")))
            case claude.ToolUseBlock():
                if block.name == "StructuredOutput":
                    self._last_report = block.input
                yield Event(kind="tool-call", tool=block.name, call_id=block.id, text=json.dumps(block.input))
            case claude.ToolResultBlock():
                content = block.content or ""
                text = content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
                exit_code = None
                if block.tool_use_id in self._shell_calls:
                    failed = re.match(r"Exit code (\d+)", text)
                    exit_code = (int(failed[1]) if failed else None) if block.is_error else 0
                    if text.startswith(("Command running in background", "Command did not complete")):
                        exit_code = None
                ok = not block.is_error
                yield Event(kind="tool-result", call_id=block.tool_use_id, text=text, ok=ok, exit_code=exit_code)

    def _result(self, message: claude.ResultMessage) -> Result:
        # `subtype` is "success" even when the provider failed, so `is_error` decides.
        failure = _FAILURES.get(message.subtype)
        text = message.result or "; ".join(message.errors or [])
        reason = getattr(message, "terminal_reason", None) or ""
        if reason.startswith("aborted"):
            failure = "cancelled"
        elif failure is None and message.is_error:
            failure = "provider" if message.subtype == "success" else "harness"
        elif failure is None and self._last_error:
            # If the provider fails in the response that holds the report, even `is_error` is false.
            failure, text = "provider", f"the last response ended in an error ({self._last_error})"
        per_model = [
            Usage(
                input=counts["inputTokens"],
                cache_read=counts["cacheReadInputTokens"],
                cache_write=counts["cacheCreationInputTokens"],
                output=counts["outputTokens"],
            )
            for counts in (message.model_usage or {}).values()
        ]
        status = getattr(message, "api_error_status", None)
        cause = _CAUSES.get(self._last_error) or _CAUSES.get(reason) or cause_of(status)
        refused, self._last_report, self._last_error = self._last_report, None, None
        return Result(
            status=message.subtype,
            says_success=message.subtype == "success",
            failure=failure,
            cause=cause if failure == "provider" else None,
            text=text,
            # A report that the CLI refused is passed on, so that the schema gate can say what was wrong with it.
            report=refused if message.structured_output is None else message.structured_output,
            headline_usage=_usage(message.usage) if message.usage else None,
            session_usage=sum(per_model, Usage()) if per_model else None,
            session_cost_usd=message.total_cost_usd if per_model else None,
        )


def _usage(counts: Mapping[str, Any]) -> Usage:
    return Usage(
        input=counts.get("input_tokens") or 0,
        cache_read=counts.get("cache_read_input_tokens") or 0,
        cache_write=counts.get("cache_creation_input_tokens") or 0,
        output=counts.get("output_tokens") or 0,
    )
