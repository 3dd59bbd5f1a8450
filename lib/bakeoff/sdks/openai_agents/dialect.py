"""The tools of a `SandboxAgent` on the OpenAI Responses wire. Any other agent's tools are its author's own."""

import json
import re
from contextlib import suppress

from bakeoff.core.steps import Call, Delegate, Shell, ToolResult, Write
from bakeoff.scripted import responses
from bakeoff.scripted.dialect import Act, NotOffered
from bakeoff.scripted.plain import Plain
from bakeoff.scripted.wire import Body, Part, Tool, ToolCall, ToolOutput

#: How the SDK begins the descriptions of its own tools.
_MARKS = {
    "exec_command": "Runs a command in a PTY, returning output or a session ID",
    "apply_patch": "Use the `apply_patch` tool to edit files. This is a FREEFORM tool",
}
_COMMAND = re.compile(r"(?s)Chunk ID: \w+\n(.*?)^Output:\n(.*)", re.MULTILINE)
#: A call that fails is answered in words alone.
_FAILED = re.compile(
    r"An error occurred while running the tool|Tool execution was not approved|apply_patch |Invalid (JSON|arguments)"
    r"|stdin is not available|Tool '\w+' not found"
)


class SandboxAgent(Plain):
    def recognises(self, body: Body) -> bool:
        return any(tool.name in _MARKS and tool.description.startswith(_MARKS[tool.name]) for tool in body.tools)

    def described(self, body: Body) -> list[Tool]:
        return [tool for tool in body.tools if tool.name != "apply_patch" or tool.schema]

    def act(self, step: Act, body: Body) -> Part:
        # Where the SDK's tool is not offered, a function tool may do the step.
        with suppress(NotOffered):
            match step:
                case Shell():
                    wait = round(min(step.seconds, 30) * 1000)
                    return ToolCall(self.offered(body, "exec_command"), {"cmd": step.command, "yield_time_ms": wait})
                case Write():
                    added = "".join(f"+{line}\n" for line in step.text.splitlines())
                    patch = f"*** Begin Patch\n*** Add File: {step.path}\n{added}*** End Patch"
                    return ToolCall(self.offered(body, "apply_patch"), patch, free_form=True)
                case Call(tool="write_stdin") if "session_id" not in step.arguments:
                    # As a model would, type into the command that was started last.
                    said = " ".join(entry.text for entry in body.history if isinstance(entry, ToolOutput))
                    sessions = re.findall(r"session ID (\d+)", said) or [0]
                    return ToolCall(self.offered(body, step.tool), {"session_id": int(sessions[-1]), **step.arguments})
                case Delegate():
                    # `Agent.as_tool` makes a tool whose one parameter is `input`.
                    for tool in body.tools:
                        if list(tool.schema.get("properties", {})) == ["input"]:
                            return ToolCall(tool.name, {"input": step.prompt})
        return super().act(step, body)

    def result(self, output: ToolOutput) -> ToolResult:
        if command := _COMMAND.match(output.text):
            exited = re.search(r"exited with code (-?\d+)", command[1])
            return ToolResult(command[2], int(exited[1]) if exited else None)
        return ToolResult(output.text, None) if _FAILED.match(output.text) else super().result(output)


def command_of(tool: str, arguments: str) -> str | None:
    """The command line, if this is a call of the SDK's shell or of the starter's."""
    with suppress(ValueError, LookupError, TypeError):
        return str(json.loads(arguments)[{"exec_command": "cmd", "shell": "command"}[tool]])
    return None


DIALECT = SandboxAgent(responses)
