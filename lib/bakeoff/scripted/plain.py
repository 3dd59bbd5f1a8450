"""The dialect of any other program: ordinary function tools, told apart by their names and parameters."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from bakeoff.core.steps import Call, Delegate, Read, Report, Say, Shell, Step, ToolResult, Write
from bakeoff.scripted.dialect import Act, Dialect, NotOffered, takes_reports
from bakeoff.scripted.shells import blanks, free_parameters, shells, spelt, words_of
from bakeoff.scripted.wire import Body, ModelMessage, Part, Text, Tool, ToolCall, ToolOutput, Wire

_PATH = ("path", "filepath", "filename")
_CONTENT = ("content", "contents", "text")
_OUTPUT = ("output", "stdout", "stderr")
_EXIT_CODE = ("exit_code", "exitCode", "returncode")
_EXIT_LINE = re.compile(r"^\W*(?:\w+ )?exit(?:ed with)?[ _](?:code|status)[ :=]*(-?\d+)\W*$", re.IGNORECASE)


class Plain(Dialect):
    def __init__(self, wire: Wire) -> None:
        self.wire = wire

    def recognises(self, body: Body) -> bool:
        return True

    def act(self, step: Act, body: Body) -> Part:
        match step:
            case Shell():
                for shell in shells(body.tools):
                    return ToolCall(shell.tool.name, shell.arguments(step.command))
                raise NotOffered("shell")
            case Write():
                return _call("write", body.tools, {_PATH: step.path, _CONTENT: step.text})
            case Read():
                with suppress(NotOffered):
                    return _call("read", [t for t in body.tools if "read" in words_of(t.name)], {_PATH: step.path})
                return self.part(step.as_shell, body)
            case Call():
                return ToolCall(self.offered(body, step.tool), step.arguments)
            case Report():
                name = self.report_route(body)[0]
                return ToolCall(name, step.fields) if name else Text(json.dumps(step.fields))
            case Delegate():
                raise NotOffered("subagent")

    def result(self, output: ToolOutput) -> ToolResult:
        with suppress(ValueError, TypeError, AttributeError):
            fields = json.loads(output.text)
            codes = [int(fields[name]) for name in _EXIT_CODE if fields.get(name) is not None]
            printed = "".join(fields.get(name) or "" for name in _OUTPUT)
            if codes or printed:
                # Output under a name that is not known here must not be lost.
                text = printed if fields.keys() & _OUTPUT else output.text
                return ToolResult(text, codes[0]) if codes else _with_no_code(text, output)
        lines = output.text.rstrip().split("\n")
        for line, rest in ((lines[0], lines[1:]), (lines[-1], lines[:-1])):
            if exited := _EXIT_LINE.match(line):
                return ToolResult("\n".join(rest), int(exited[1]))
        return _with_no_code(output.text, output)

    def side_reply(self, body: Body) -> Step | None:
        """A loop asks again after every tool call, so a closing word has to follow a report that it accepted."""
        match body.history:
            case [*_, ModelMessage(calls=[name]), ToolOutput() as output] if takes_reports(name):
                return Say("I have sent my report.") if self.result(output).exit_code == 0 else None
        return None


def _with_no_code(text: str, output: ToolOutput) -> ToolResult:
    return ToolResult(text, None) if output.failed else ToolResult(text, 0, code_is_assumed=True)


def _call(purpose: str, tools: Iterable[Tool], values: dict[tuple[str, ...], str]) -> ToolCall:
    """A call to the first tool that has a parameter for each value, under one of the names given for it."""
    for tool in tools:
        free = {spelt(name): name for name in free_parameters(tool)}
        given = {next((free[name] for name in names if name in free), ""): value for names, value in values.items()}
        if "" not in given:
            return ToolCall(tool.name, blanks(tool) | given)
    raise NotOffered(purpose)
