"""Any program on any wire gets its own tools called. The SDKs' dialects are also tested by running the SDKs."""

import http.client
import json

import pytest

from bakeoff.core.steps import Call, Delegate, Fail, Read, Report, Say, Script, Shell, ToolResult, Write
from bakeoff.scripted import responses
from bakeoff.scripted.plain import Plain
from bakeoff.scripted.server import ScriptedServer
from bakeoff.scripted.wire import ToolOutput

TEXT = {"type": "string"}
SHELL = {"run": {"command": TEXT}}
FILES = {"save": {"path": TEXT, "content": TEXT}, "readFile": {"path": TEXT}}


def post(server, path, body):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("POST", path, body if isinstance(body, str) else json.dumps(body))
    response = connection.getresponse()
    return response.status, response.read().decode()


def events(stream):
    return [json.loads(line[6:]) for line in stream.split("\n") if line.startswith("data: ")]


def schema(properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def over_messages(server, tools, stream, called=None, **more):
    messages = [{"role": "user", "content": "Go."}]
    if called:
        messages += [
            {"role": "assistant", "content": [{"type": "tool_use", "name": called[0]}]},
            {"role": "user", "content": [{"type": "tool_result", "content": called[1]}]},
        ]
    offered = [{"name": name, "input_schema": schema(properties)} for name, properties in tools.items()]
    body = {"model": "m", "max_tokens": 99, "messages": messages, "tools": offered, "stream": stream, **more}
    _, text = post(server, "/v1/messages", body)
    if not stream:
        [block] = json.loads(text)["content"]
        return block.get("text") or (block["name"], block["input"])
    _, start, *rest = events(text)
    deltas = [event["delta"] for event in rest if event["type"] == "content_block_delta"]
    whole = "".join(delta.get("text") or delta["partial_json"] for delta in deltas)
    return (start["content_block"]["name"], json.loads(whole)) if "name" in start["content_block"] else whole


def over_responses(server, tools, stream, called=None, **more):
    history = "Go."
    if called:
        history = [
            {"role": "user", "content": "Go."},
            {"type": "function_call", "name": called[0]},
            {"type": "function_call_output", "output": called[1]},
        ]
    offered = [{"type": "function", "name": name, "parameters": schema(fields)} for name, fields in tools.items()]
    body = {"model": "m", "input": history, "tools": offered, "stream": stream, **more}
    _, text = post(server, "/v1/responses", body)
    [item] = (events(text)[-1]["response"] if stream else json.loads(text))["output"]
    return item["content"][0]["text"] if item["type"] == "message" else (item["name"], json.loads(item["arguments"]))


def over_gemini(server, tools, stream, called=None, **more):
    contents = [{"role": "user", "parts": [{"text": "Go."}]}]
    if called:
        contents += [
            {"role": "model", "parts": [{"functionCall": {"name": called[0]}}]},
            {"role": "user", "parts": [{"functionResponse": {"name": called[0], "response": {"result": called[1]}}}]},
        ]
    offered = [{"name": name, "parametersJsonSchema": schema(fields)} for name, fields in tools.items()]
    body = {"contents": contents, "tools": [{"functionDeclarations": offered}], **more}
    _, text = post(server, f"/v1beta/models/m:{'streamGenerateContent?alt=sse' if stream else 'generateContent'}", body)
    candidates = [chunk["candidates"][0] for chunk in (events(text) if stream else [json.loads(text)])]
    assert candidates[-1]["finishReason"] == "STOP"
    parts = [part for candidate in candidates for part in candidate["content"]["parts"]]
    call = parts[0].get("functionCall")
    return (call["name"], call["args"]) if call else "".join(part["text"] for part in parts)


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("ask", [over_messages, over_responses, over_gemini])
def test_each_step_becomes_a_call_to_the_programs_own_tool(ask, stream):
    editor = {"edit": {"command": {"enum": ["view"]}, "path": TEXT}}
    strict = {"cmd": TEXT, "cwd": {"type": ["string", "null"]}, "tty": {"type": "boolean"}}
    cases = [
        (Say("Hello."), {}, "Hello."),
        (Shell("ls"), editor | SHELL, ("run", {"command": "ls"})),
        (Shell("ls"), {"exec_command": strict}, ("exec_command", {"cmd": "ls", "cwd": None, "tty": False})),
        (Shell("ls"), {"Bash": {"command": {"type": "array"}}}, ("Bash", {"command": ["ls"]})),
        (Shell("ls"), {"run": {"commands": {"type": "array"}}}, ("run", {"commands": ["ls"]})),
        (Shell("ls"), editor, "I was not offered a tool for that: shell."),
        (Write("a", "b"), FILES, ("save", {"path": "a", "content": "b"})),
        (Write("a", "b"), SHELL, "I was not offered a tool for that: write."),
        (Read("a b"), FILES, ("readFile", {"path": "a b"})),
        (Read("a b"), SHELL, ("run", {"command": "cat 'a b'"})),
        (Call("jobs", {"n": 1}), {"ci__jobs": {}}, ("ci__jobs", {"n": 1})),
        (Delegate("Help."), SHELL, "I was not offered a tool for that: subagent."),
        (Report({"a": 1}), {"get_report": {}, "final_answer": {}}, ("final_answer", {"a": 1})),
        (Report({"a": 1}), SHELL, '{"a": 1}'),
    ]
    with ScriptedServer(Script(*(step for step, _, _ in cases))) as server:
        for step, tools, expected in cases:
            assert ask(server, tools, stream) == expected, step
    assert {request.prompt for request in server.requests} == {"Go."}


@pytest.mark.parametrize(
    ("ask", "forcing"),
    [
        (over_messages, {"tool_choice": {"type": "tool", "name": "Triage"}}),
        (over_responses, {"tool_choice": {"type": "function", "name": "Triage"}}),
        (over_gemini, {"toolConfig": {"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": ["Triage"]}}}),
    ],
)
def test_a_tool_that_the_model_is_made_to_call_takes_the_report(ask, forcing):
    with ScriptedServer(Script(Report({"a": 1}), repeat=True)) as server:
        assert ask(server, {"Triage": {}}, False, **forcing) == ("Triage", {"a": 1})
        assert ask(server, {"Triage": {}}, False) == '{"a": 1}'


@pytest.mark.parametrize("path", ["/v1/messages", "/messages", "/v1beta/models/m:generateContent"])
def test_a_failure_in_the_reports_response_shows_when_nothing_is_streamed(path):
    body = {"model": "m", "messages": [], "contents": []}
    with ScriptedServer(Script(Report({}, then_fail=True), Report({}))) as server:
        assert [post(server, path, body)[0] for _ in range(2)] == [500, 200]


def test_geminis_own_schemas_and_both_spellings_of_a_field_are_read():
    strings = {"type": "ARRAY", "items": {"type": "STRING"}}
    shell = {"type": "OBJECT", "properties": {"argv": strings, "cwd": {"type": "STRING", "nullable": True}}}
    body = {
        "contents": [{"parts": [{"text": "Go."}]}],
        "system_instruction": {"parts": [{"text": "Be brief."}]},
        "tools": [{"function_declarations": [{"name": "run", "parameters": shell | {"required": ["argv", "cwd"]}}]}],
        "generation_config": {"responseSchema": strings | {"min_items": "2"}},
    }
    with ScriptedServer(Script(Shell("ls -l"), Report({}, then_fail=True), Fail(429))) as server:
        reply = json.loads(post(server, "/v1beta/models/gemini-x:generateContent?key=k", body)[1])
        assert events(post(server, "/v1/models/m:streamGenerateContent?alt=sse", body)[1])[-1]["error"]["code"] == 500
        assert json.loads(post(server, "/v1/models/m:generateContent", body)[1])["error"]["code"] == 429
    [part] = reply["candidates"][0]["content"]["parts"]
    assert part["functionCall"] == {"name": "run", "args": {"argv": ["ls", "-l"], "cwd": None}}
    request = server.requests[0]
    assert (request.model, request.prompt, request.system_bytes) == ("gemini-x", "Go.", 9)
    assert request.report_schema == {"type": "array", "items": TEXT, "minItems": 2}
    assert reply["usageMetadata"]["totalTokenCount"] == request.usage.total


@pytest.mark.parametrize("ask", [over_messages, over_responses, over_gemini])
def test_a_report_that_was_taken_uses_up_no_step(ask):
    with ScriptedServer(Script(Say("Next."))) as server:
        assert ask(server, {}, False, ("submit_report", "Thanks.")) == "I have sent my report."
        assert ask(server, {}, False, ("run", "exit code: 3\nboom")) == "Next."
    assert [request.side for request in server.requests] == [True, False]
    assert server.requests[1].results == [ToolResult("boom", 3)]


@pytest.mark.parametrize(
    ("output", "text", "exit_code"),
    [
        (ToolOutput('{"exit_code": 1, "output": "a"}'), "a", 1),
        (ToolOutput('{"returncode": 0, "stdout": "a", "stderr": "b"}'), "ab", 0),
        (ToolOutput("a\n[exit status 2]\n"), "a", 2),
        (ToolOutput("Process exited with code 2\na"), "a", 2),
        (ToolOutput("the job's exit code 2 is in the log"), "the job's exit code 2 is in the log", 0),
        (ToolOutput("42"), "42", 0),
        (ToolOutput('{"status": "ok", "stdout": "a"}'), "a", 0),
        (ToolOutput('{"exitCode": 1, "log": "a"}'), '{"exitCode": 1, "log": "a"}', 1),
        (ToolOutput("Denied.", failed=True), "Denied.", None),
    ],
)
def test_an_exit_code_is_read_where_the_program_gives_one(output, text, exit_code):
    assert Plain(responses).result(output) == ToolResult(text, exit_code)


def test_a_harness_is_known_by_its_request_even_with_none_of_its_tools():
    mcp_only = {"mcp__ci__run": {"command": TEXT}}
    claude = {"system": [{"type": "text", "text": "x-anthropic-billing-header: cc_version=2.1;"}]}
    codex = {"client_metadata": {"x-codex-window-id": "1"}}
    with ScriptedServer(Script(Shell("ls"), repeat=True)) as server:
        assert over_messages(server, mcp_only, False, **claude) == "I was not offered a tool for that: Bash."
        assert over_responses(server, mcp_only, False, **codex) == "I was not offered a tool for that: exec_command."
        for ask in (over_messages, over_responses):
            assert ask(server, mcp_only, False) == ("mcp__ci__run", {"command": "ls"})


def test_a_programs_own_outcome_field_is_not_taken_for_an_approval_review():
    text = {"format": {"schema": schema({"outcome": TEXT})}}
    with ScriptedServer(Script(Say("Mine."))) as server:
        marks = {"x-codex-window-id": "1"}
        review = over_responses(server, {}, False, text=text, client_metadata=marks | {"x-openai-subagent": "guardian"})
        assert json.loads(review) == {"outcome": "allow"}
        assert over_responses(server, {}, False, text=text, client_metadata=marks) == "Mine."


def test_a_request_that_cannot_be_read_is_refused_and_uses_up_no_step():
    with ScriptedServer(Script(Fail(429))) as server:
        for body in ("{", "[]", "{}"):
            assert post(server, "/v1/responses", body)[0] == 400
        assert post(server, "/v1/responses", {"model": "m", "input": "Go."})[0] == 429
