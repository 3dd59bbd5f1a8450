"""The Anthropic Messages wire."""

import json
import re
from collections.abc import Iterator
from typing import Any
from uuid import uuid4

from bakeoff.core import steps
from bakeoff.core.events import Usage
from bakeoff.core.steps import Request, Step, ToolResult, offered
from bakeoff.scripted.wire import HALF_WAY, Frame, halves, size, text_of

PATH = "/v1/messages"
COUNTS_CACHE_WRITES = True
_ERRORS = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}


def read(body: str) -> Request:
    fields = json.loads(body)
    prompt, results = "", list[ToolResult]()
    turn_ended = True
    for message in fields["messages"]:
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if message["role"] == "assistant":
            calls = [block["name"] for block in blocks if block["type"] == "tool_use"]
            turn_ended = calls in ([], ["StructuredOutput"])
        elif message["role"] == "user":
            if turn_ended and _said(blocks):
                prompt, results, turn_ended = _said(blocks), [], False
            else:
                results += [_result(block) for block in blocks if block["type"] == "tool_result"]
    # The placeholder only keeps deferred loading switched on, and tells the model never to call it.
    tools = [tool for tool in fields.get("tools", []) if tool["name"] != "DeferredToolPlaceholder"]
    return Request(
        model=fields["model"],
        prompt=prompt,
        results=results,
        tools=[tool["name"] for tool in tools],
        body=body,
        system_bytes=len(text_of(fields.get("system")).encode()),
        tool_bytes=size(fields.get("tools")),
        side=fields["max_tokens"] == 1,
        streamed=bool(fields.get("stream")),
    )


def _said(blocks: list[dict[str, Any]]) -> str:
    return text_of([block for block in blocks if not block.get("text", "").startswith("<system-reminder>")])


def _result(block: dict[str, Any]) -> ToolResult:
    text = text_of(block.get("content"))
    if not block.get("is_error"):
        return ToolResult(text, 0)
    failed = re.match(r"Exit code (\d+)\n?", text)
    return ToolResult(text[failed.end() :], int(failed[1])) if failed else ToolResult(text, None)


def side_reply(request: Request) -> Step:
    return steps.Say("OK")


def _tool_use(step: Step, request: Request) -> tuple[str, Any]:
    match step:
        case steps.Shell():
            escalation = {"dangerouslyDisableSandbox": True} if step.escalate else {}
            return offered(request, "Bash"), {
                "command": step.command,
                "timeout": round(step.seconds * 1000),
                **escalation,
            }
        case steps.Write():
            return offered(request, "Write"), {"file_path": step.path, "content": step.text}
        case steps.Read():
            return offered(request, "Read"), {"file_path": step.path}
        case steps.Call():
            return offered(request, step.tool), step.arguments
        case steps.Delegate():
            task = {"description": "Help", "prompt": step.prompt, "run_in_background": False}
            return offered(request, "Agent", "Task"), task | {"subagent_type": "general-purpose"}
        case steps.Report():
            return offered(request, "StructuredOutput"), step.fields
    raise TypeError(step)


def frames(step: Step, request: Request, usage: Usage) -> Iterator[Frame]:
    block: dict[str, Any]
    if isinstance(step, steps.Say):
        block, stop = {"type": "text", "text": ""}, "end_turn"
        first, second = ({"type": "text_delta", "text": half} for half in halves(step.text))
    else:
        name, arguments = _tool_use(step, request)
        block, stop = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": {}}, "tool_use"
        first, second = ({"type": "input_json_delta", "partial_json": half} for half in halves(json.dumps(arguments)))
    counts = {
        "input_tokens": usage.input,
        "cache_read_input_tokens": usage.cache_read,
        "cache_creation_input_tokens": usage.cache_write,
        # As at the vendor, the real output count comes only with `message_delta`.
        "output_tokens": 1,
    }
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": request.model}
    if not request.streamed:
        whole = block | ({"text": step.text} if isinstance(step, steps.Say) else {"input": arguments})
        yield message | {"content": [whole], "stop_reason": stop, "usage": counts | {"output_tokens": usage.output}}
        return
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None, "usage": counts}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": first}
    yield HALF_WAY
    yield {"type": "content_block_delta", "index": 0, "delta": second}
    yield {"type": "content_block_stop", "index": 0}
    if isinstance(step, steps.Report) and step.then_fail:
        yield error(500)
        return
    yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": usage.output}}
    yield {"type": "message_stop"}


def error(status: int) -> Frame:
    return {"type": "error", "error": {"type": _ERRORS.get(status, "api_error"), "message": f"Scripted {status}"}}
