"""The wire between the stand-in Cursor bridge and the scripted model. It is ours, and resembles nothing of Cursor's."""

import json
from collections.abc import Iterator
from typing import Any

from bakeoff.core import steps
from bakeoff.core.events import Usage
from bakeoff.core.steps import Request, Step, ToolResult, offered
from bakeoff.scripted.wire import HALF_WAY, Frame, halves, size
from bakeoff.sdks.cursor import REPORT_TOOL

PATH = "/stand-in/cursor"
COUNTS_CACHE_WRITES = False


def read(body: str) -> Request:
    fields = json.loads(body)
    prompt, results = "", list[ToolResult]()
    for message in fields["messages"]:
        if message["role"] == "user":
            prompt, results = message["text"], []
        elif message["role"] == "tool":
            results.append(ToolResult(message["text"], message["exit_code"]))
    return Request(
        model=fields["model"],
        prompt=prompt,
        results=results,
        tools=list(fields["tools"]),
        body=body,
        tool_bytes=size(fields["tools"]),
        # Elsewhere a report ends the turn. Here it is a tool call like any other, so a closing word has to follow.
        side=fields["messages"][-1].get("tool") == REPORT_TOOL,
    )


def side_reply(request: Request) -> Step:
    return steps.Say("I have sent my report.")


def _call(step: Step, request: Request) -> tuple[str, Any]:
    match step:
        case steps.Shell():
            return offered(request, "shell"), {"command": step.command}
        case steps.Write():
            return offered(request, "edit"), {"path": step.path, "text": step.text}
        case steps.Read():
            return offered(request, "read"), {"path": step.path}
        case steps.Call():
            return offered(request, step.tool), step.arguments
        case steps.Delegate():
            return offered(request, "task"), {"prompt": step.prompt}
        case steps.Report():
            return offered(request, REPORT_TOOL), step.fields
    raise TypeError(step)


def frames(step: Step, request: Request, usage: Usage) -> Iterator[Frame]:
    if isinstance(step, steps.Say):
        first, second = halves(step.text)
        yield from ({"type": "text", "text": first}, HALF_WAY, {"type": "text", "text": second})
    else:
        tool, arguments = _call(step, request)
        yield {"type": "call", "tool": tool, "arguments": arguments}
    yield error(500) if isinstance(step, steps.Report) and step.then_fail else {"type": "usage", **dict(usage)}


def error(status: int) -> Frame:
    return {"type": "error", "message": f"Scripted {status}"}
