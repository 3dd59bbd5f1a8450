"""Turns a Cursor run's stream, result and errors into events."""

import dataclasses
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import cursor_sdk as cursor

from bakeoff.core.events import SHELL, Cause, Event, Failure, Result, Usage

#: The shell tool of a local agent, and of a cloud agent.
_SHELLS = ("shell", "run_terminal_cmd")
_PROVIDER_ERRORS = (
    cursor.AuthenticationError,
    cursor.PermissionDeniedError,
    cursor.RateLimitError,
    cursor.InternalServerError,
    cursor.NetworkError,
)
#: By the codes of sdk.v1 and of Connect. A spent quota that comes as a 429 loses its code in the bridge.
_CAUSES: Mapping[str, Cause] = {
    "unauthenticated": "key-refused",
    "unauthorized": "key-refused",
    "api_key_not_found": "key-refused",
    "permission_denied": "key-refused",
    "role_forbidden": "key-refused",
    "plan_required": "quota-spent",
    "usage_limit_exceeded": "quota-spent",
}


class Reader:
    """Reads one turn, which is two runs if the agent had to be reminded of its report."""

    def __init__(self) -> None:
        self.usage: Usage | None = None
        self._headline: Usage | None = None
        self._text = ""
        self._status_message = ""
        self._announced: set[str] = set()
        self._running_command: str | None = None

    def events(self, envelope: cursor.RunStreamEvent, model: str | None) -> Iterator[Event]:
        match envelope.sdk_message or envelope.interaction_update:
            case cursor.SDKAssistantMessage() as message:
                # Despite its name, each is a fragment.
                text = "".join(block.text for block in message.message.content if isinstance(block, cursor.TextBlock))
                self._text += text
                yield Event(kind="text-delta", text=text)
            case cursor.SDKToolUseMessage() as call:
                yield from self._whole_text()
                yield from self._tool(call)
            case cursor.ShellOutputDeltaUpdate(event={"case": "stdout" | "stderr", "value": {"data": data}}):
                yield Event(kind="tool-output", call_id=self._running_command, text=data)
            case cursor.SDKUsageMessage() as message:
                yield self._count(message.usage, model)
            case cursor.SDKStatusMessage() as message:
                self._status_message = message.message
            case None if envelope.result:
                yield from self._whole_text()

    def _whole_text(self) -> Iterator[Event]:
        text, self._text = self._text, ""
        if text:
            yield Event(kind="text", text=text)

    def _count(self, counts: cursor.TokenUsage, model: str | None) -> Event:
        usage = without_overlap(counts)
        self.usage = (self.usage or Usage()) + usage
        self._headline = (self._headline or Usage()) + _as_reported(counts)
        return Event(kind="usage", usage=usage, model=model)

    def _tool(self, call: cursor.SDKToolUseMessage) -> Iterator[Event]:
        arguments = call.args if isinstance(call.args, Mapping) else {}
        is_shell, ended = call.name in _SHELLS, call.status != "running"
        tool, text = call.name, json.dumps(arguments) if arguments else ""
        if is_shell:
            tool, text = SHELL, str(arguments.get("command", ""))
        elif call.name == "mcp":
            tool = arguments.get("toolName") or tool
            text = json.dumps(arguments.get("args", {})) if "toolName" in arguments else ""
        # `running` repeats, at first without the arguments.
        if call.call_id not in self._announced and (text or ended):
            self._announced.add(call.call_id)
            if is_shell:
                self._running_command = call.call_id
            yield Event(kind="tool-call", tool=tool, call_id=call.call_id, text=text)
        if ended:
            outcome, value = _outcome(call.result)
            # A cloud agent's results leave out whatever is zero.
            zero = outcome == "success" and "success" in call.result and not call.result.get("isBackground")
            exit_code = value.get("exitCode", 0 if zero else None) if is_shell else None
            ok = call.status == "completed" and outcome == "success" and not value.get("isError") and not exit_code
            yield Event(kind="tool-result", call_id=call.call_id, text=_output(value), ok=ok, exit_code=exit_code)

    def result(self, ended: cursor.RunResult) -> Event:
        # Older versions give the reason for a failure only in the last status message.
        reason = getattr(ended, "error_message", None) or self._status_message
        failure: Failure | None = None
        if ended.status == "cancelled":
            failure = "cancelled"
        elif ended.status != "finished":
            failure = "provider"
        result = Result(
            status=ended.status,
            says_success=ended.status == "finished",
            failure=failure,
            cause=cause(reason, getattr(ended, "error_code", None)) if failure == "provider" else None,
            text=(failure and reason) or ended.result,
            headline_usage=self._headline,
        )
        return Event(kind="result", session_id=ended.agent_id or None, result=result, raw=dataclasses.asdict(ended))


def raised(error: cursor.CursorAgentError) -> Event:
    # The same classes are raised when the bridge cannot be reached, which gives no code, and when it cannot use its
    # files, which only the message tells from a 500: it starts with an errno such as `ENOSPC: `.
    local = not error.code or re.match(r"E[A-Z]+: ", error.message)
    lasting = cause(error.message, error.proto_error_code, error.code)
    failure: Failure = "provider" if lasting or (isinstance(error, _PROVIDER_ERRORS) and not local) else "harness"
    result = Result(status="raised", failure=failure, cause=lasting, text=f"{type(error).__name__}: {error}")
    # Not `details`, which repeats the message in base64, where a key in it could not be redacted.
    raw = {"type": type(error).__name__, "code": error.code, "message": error.message, "request_id": error.request_id}
    return Event(kind="result", result=result, raw=raw)


def cause(message: str, *codes: str | None) -> Cause | None:
    """Where the bridge has no class for the service's code, it gives that code in brackets before the message."""
    named = (code.removeprefix("SDK_ERROR_CODE_").lower() for code in codes if code)
    return next(filter(None, map(_CAUSES.get, (*re.findall(r"^\[(\w+)\] ", message), *named))), None)


def without_overlap(counts: cursor.TokenUsage) -> Usage:
    """Take `input_tokens` to include the cached tokens, unless it is too small to.

    Cursor's docs add the four counts up, but in the streams that users have published input includes the other two.
    """
    usage = _as_reported(counts)
    cached = usage.cache_read + usage.cache_write
    return usage - Usage(input=cached) if usage.input >= cached else usage


def _as_reported(counts: cursor.TokenUsage) -> Usage:
    return Usage(
        input=counts.input_tokens,
        cache_read=counts.cache_read_tokens,
        cache_write=counts.cache_write_tokens,
        output=counts.output_tokens,
    )


def _outcome(result: Any) -> tuple[str, Mapping[str, Any]]:
    """A local result is `{status, value or error}`. A cloud result has its outcome as a key."""
    outcome, value = "unknown", result
    match result:
        case {"status": str(status)}:
            outcome, value = status, result.get("value", result.get("error"))
        case {**keys} if known := keys.keys() & {"success", "failure", "error"}:
            outcome = min(map(str, known))
            value = result[outcome]
    return outcome, value if isinstance(value, Mapping) else {"message": value or ""}


def _output(value: Mapping[str, Any]) -> str:
    match value:
        case {"interleavedOutput": str(text)} | {"content": str(text)} | {"message": str(text)} if text:
            return text
        case {"content": [*parts]}:
            return "\n".join(_part(part) for part in parts)
    if value.keys() & {"stdout", "stderr", "exitCode", "command"}:
        stdout, stderr = value.get("stdout", ""), value.get("stderr", "")
        return f"{stdout}\n{stderr}" if stdout and stderr else str(stdout or stderr)
    return json.dumps(value)


def _part(part: Any) -> str:
    match part:
        case {"text": {"text": str(text)}}:
            return text
    return json.dumps(part)
