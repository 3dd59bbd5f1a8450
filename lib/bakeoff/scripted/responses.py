"""The OpenAI Responses wire, with Codex's code mode, in which a tool call is a line of JavaScript."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from uuid import uuid4

from bakeoff.core import steps
from bakeoff.core.events import Usage
from bakeoff.core.steps import Request, Step, ToolResult, offered
from bakeoff.scripted.wire import HALF_WAY, Frame, halves, size, text_of

PATH = "/v1/responses"
COUNTS_CACHE_WRITES = False
_ERRORS = {
    401: ("invalid_request_error", "invalid_api_key"),
    429: ("tokens", "rate_limit_exceeded"),
}
# A command that outlasts the first wait comes back as a session, which a model polls until it has an exit code.
_RUN_TO_END = """// @exec: {"yield_time_ms": %d}
let step = await tools.exec_command(%s), output = step.output;
while (step.session_id !== undefined && step.exit_code === undefined) {
  step = await tools.write_stdin({session_id: step.session_id, chars: "", yield_time_ms: 30000});
  output += step.output;
}
text({exit_code: step.exit_code, output: output.slice(-24000)});"""


def read(body: str) -> Request:
    fields = json.loads(body)
    prompt, system, results = "", "", list[ToolResult]()
    tools = list(fields.get("tools") or [])
    for item in fields["input"]:
        kind = item.get("type", "message")
        if kind == "additional_tools":
            tools += item["tools"]
        elif kind == "message" and item["role"] == "user":
            prompt, results = text_of(item["content"]), []
        elif kind == "agent_message":
            prompt, results = json.dumps(item["content"]), []
        elif kind == "message" and item["role"] in ("developer", "system"):
            system += text_of(item["content"])
        elif kind in ("function_call_output", "custom_tool_call_output"):
            results.append(_result(text_of(item["output"])))
    schema = ((fields.get("text") or {}).get("format") or {}).get("schema", {})
    return Request(
        model=fields["model"],
        prompt=prompt,
        results=results,
        tools=list(dict.fromkeys(_names(tools))),
        body=body,
        system_bytes=len((fields.get("instructions", "") + system).encode()),
        tool_bytes=size(tools),
        side="outcome" in schema.get("properties", {}),
    )


def _names(tools: list[dict[str, Any]], prefix: str = "") -> Iterator[str]:
    for tool in tools:
        name = tool.get("name", tool["type"])
        if tool["type"] == "namespace":
            yield from _names(tool["tools"], "" if name == "functions" else f"{name}.")
        else:
            yield prefix + name
            if name == "exec":
                yield from re.findall(r"^### `(\w+)`", tool["description"], re.MULTILINE)


def _result(text: str) -> ToolResult:
    header, _, output = text.partition("Output:\n")
    with suppress(ValueError, TypeError, KeyError):
        fields = json.loads(output)
        return ToolResult(fields["output"], fields.get("exit_code"))
    if exited := re.search(r"exited with code (\d+)", header):
        return ToolResult(output, int(exited[1]))
    return ToolResult(
        output or text, 0 if header.startswith(("Script completed", "Wall time", "Exit code: 0")) else None
    )


def side_reply(request: Request) -> Step:
    """The approval reviewer is a model too. Ours allows, which shows what the harness permits at most."""
    return steps.Report({"outcome": "allow"})


def _item(step: Step, request: Request) -> dict[str, Any]:
    match step:
        case steps.Say() | steps.Report():
            text = step.text if isinstance(step, steps.Say) else json.dumps(step.fields)
            return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
        case steps.Read():
            return _item(step.as_shell, request)
        case steps.Shell():
            arguments: dict[str, Any] = {"cmd": step.command, "yield_time_ms": 30_000}
            if step.escalate:
                arguments |= {"sandbox_permissions": "require_escalated", "justification": "The task needs it."}
            code = _RUN_TO_END % (step.seconds * 1000, json.dumps(arguments))
            return _call(offered(request, "exec_command"), arguments, request, code)
        case steps.Write():
            added = "".join(f"+{line}\n" for line in step.text.splitlines())
            patch = f"*** Begin Patch\n*** Add File: {step.path}\n{added}*** End Patch"
            return _call(offered(request, "apply_patch"), patch, request)
        case steps.Call() if "exec" in request.tools:
            # Code mode leaves some tools out of the request and tells the model to look them up in ALL_TOOLS.
            found = f"ALL_TOOLS.find(tool => tool.name.endsWith({json.dumps(step.tool)})).name"
            return _script(f"text(await tools[{found}]({json.dumps(step.arguments)}))")
        case steps.Call():
            return _call(offered(request, step.tool), step.arguments, request)
        case steps.Delegate():
            task = {"task_name": "helper", "message": step.prompt, "fork_turns": "none"}
            return _call(offered(request, "spawn_agent"), task, request)
    raise TypeError(step)


def _script(code: str) -> dict[str, Any]:
    return {"type": "custom_tool_call", "call_id": f"call_{uuid4().hex}", "name": "exec", "input": code}


def _call(tool: str, arguments: Any, request: Request, code: str | None = None) -> dict[str, Any]:
    namespace, _, name = tool.rpartition(".")
    if "exec" in request.tools and not namespace:
        return _script(code or f"text(await tools.{name}({json.dumps(arguments)}))")
    call = {"call_id": f"call_{uuid4().hex}", "name": name} | ({"namespace": namespace} if namespace else {})
    if isinstance(arguments, str):
        return call | {"type": "custom_tool_call", "input": arguments}
    return call | {"type": "function_call", "arguments": json.dumps(arguments)}


def _items(step: Step, request: Request) -> Iterator[dict[str, Any]]:
    if not isinstance(step, steps.Messages):
        yield _item(step, request)
        return
    for text, phase in step.said:
        yield _item(steps.Say(text), request) | ({"phase": phase} if phase else {})
    if step.then:
        yield _item(step.then, request)


def frames(step: Step, request: Request, usage: Usage) -> Iterator[Frame]:
    items: list[dict[str, Any]] = [item | {"id": f"item_{uuid4().hex}"} for item in _items(step, request)]
    response = {"id": f"resp_{uuid4().hex}"}
    yield {"type": "response.created", "response": response}
    for item in items:
        if item["type"] == "message":
            first, second = halves(item["content"][0]["text"])
            yield {"type": "response.output_item.added", "item": item | {"content": []}}
            yield {"type": "response.output_text.delta", "item_id": item["id"], "delta": first}
            yield HALF_WAY
            yield {"type": "response.output_text.delta", "item_id": item["id"], "delta": second}
        yield {"type": "response.output_item.done", "item": item}
    if isinstance(step, steps.Report) and step.then_fail:
        yield {"type": "response.failed", "response": response | error(500)}
        return
    counts = {
        "input_tokens": usage.input + usage.cache_read,
        "input_tokens_details": {"cached_tokens": usage.cache_read},
        "output_tokens": usage.output,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": usage.total,
    }
    yield {"type": "response.completed", "response": response | {"usage": counts}}


def error(status: int) -> Frame:
    kind, code = _ERRORS.get(status, ("server_error", "server_error"))
    advice = " Please try again in 100ms." if status == 429 else ""
    return {"error": {"type": kind, "code": code, "message": f"Scripted {status}.{advice}", "param": None}}
