"""The dialect of any other program: ordinary function tools, told apart by their names and parameters."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from bakeoff.core.steps import Call, Delegate, Read, Report, Say, Shell, Step, ToolResult, Write
from bakeoff.scripted.dialect import Act, Dialect, NotOffered, takes_reports, words_of
from bakeoff.scripted.wire import Body, Json, ModelMessage, Part, Text, Tool, ToolCall, ToolOutput, Wire

_COMMAND = ("command", "cmd", "commands")
_PATH = ("path", "file_path", "filename")
_CONTENT = ("content", "contents", "text")
_EXIT_CODE = ("exit_code", "exitCode", "returncode")
_EXIT_LINE = re.compile(r"^\W*(?:\w+ )?exit(?:ed with)?[ _](?:code|status)[ :=]*(-?\d+)\W*$", re.IGNORECASE)
_BLANKS: Json = {"null": None, "boolean": False, "string": "", "array": [], "object": {}, "integer": 600, "number": 600}


class Plain(Dialect):
    def __init__(self, wire: Wire) -> None:
        self.wire = wire

    def recognises(self, body: Body) -> bool:
        return True

    def act(self, step: Act, body: Body) -> Part:
        match step:
            case Shell():
                return _call("shell", body.tools, {_COMMAND: step.command})
            case Write():
                return _call("write", body.tools, {_PATH: step.path, _CONTENT: step.text})
            case Read():
                with suppress(NotOffered):
                    return _call("read", [t for t in body.tools if "read" in words_of(t.name)], {_PATH: step.path})
                return self.act(step.as_shell, body)
            case Call():
                return ToolCall(self.offered(body, step.tool), step.arguments)
            case Report():
                name = None if body.output_schema else next(filter(takes_reports, self.tools(body)), None)
                return ToolCall(name, step.fields) if name else Text(json.dumps(step.fields))
            case Delegate():
                raise NotOffered("subagent")

    def result(self, output: ToolOutput) -> ToolResult:
        with suppress(ValueError, TypeError, StopIteration):
            fields = json.loads(output.text)
            code = next(int(fields[name]) for name in _EXIT_CODE if name in fields)
            return ToolResult("".join(fields.get(name) or "" for name in ("output", "stdout", "stderr")), code)
        lines = output.text.rstrip().split("\n")
        for line, rest in ((lines[0], lines[1:]), (lines[-1], lines[:-1])):
            if exited := _EXIT_LINE.match(line):
                return ToolResult("\n".join(rest), int(exited[1]))
        return ToolResult(output.text, None if output.failed else 0)

    def side_reply(self, body: Body) -> Step | None:
        """A loop asks again after every tool call, so a closing word has to follow a report that it accepted."""
        match body.history:
            case [*_, ModelMessage(calls=[name]), ToolOutput() as output] if takes_reports(name):
                return Say("I have sent my report.") if self.result(output).exit_code == 0 else None
        return None


def _call(purpose: str, tools: Iterable[Tool], values: dict[tuple[str, ...], str]) -> ToolCall:
    """A call to the first tool that has a parameter for each value, under one of the names given for it."""
    for tool in tools:
        properties = tool.schema.get("properties", {})
        # An editor's `command` is a choice among a few words, and no command line.
        free = [name for name, schema in properties.items() if "enum" not in schema]
        given = {next((name for name in names if name in free), ""): value for names, value in values.items()}
        if "" not in given:
            blanks = {name: _blank(properties.get(name, {})) for name in tool.schema.get("required", [])}
            return ToolCall(tool.name, blanks | {n: _shaped(n, properties[n], value) for n, value in given.items()})
    raise NotOffered(purpose)


def _shaped(name: str, schema: Json, value: str) -> str | list[str]:
    if "array" not in _types(schema):
        return value
    return [value] if name == "commands" else ["sh", "-c", value]


def _types(schema: Json) -> list[str]:
    kinds = [option.get("type", []) for option in schema.get("anyOf", [schema])]
    return [name for kind in kinds for name in ([kind] if isinstance(kind, str) else kind)]


def _blank(schema: Json) -> Any:
    """For a required parameter that the step has no value for. A number is most often a time limit, so it is not 0."""
    if "default" in schema or "enum" in schema:
        return schema["default"] if "default" in schema else schema["enum"][0]
    return next((blank for kind, blank in _BLANKS.items() if kind in _types(schema)), "")
