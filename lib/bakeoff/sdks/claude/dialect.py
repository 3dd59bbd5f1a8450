"""Claude Code's tools on the Anthropic Messages wire."""

import re
from dataclasses import replace

from bakeoff.core.steps import Call, Delegate, Read, Report, Say, Shell, Step, ToolResult, Write
from bakeoff.scripted import anthropic
from bakeoff.scripted.dialect import Act, Dialect
from bakeoff.scripted.wire import Body, Json, ModelMessage, Part, ToolCall, ToolOutput

_REPORT_TOOL = "StructuredOutput"


class ClaudeCode(Dialect):
    wire = anthropic

    def recognises(self, body: Body) -> bool:
        user = (body.fields.get("metadata") or {}).get("user_id") or ""
        return "cc_version=" in body.system[:200] or ('"device_id"' in user and '"session_id"' in user)

    def tools(self, body: Body) -> list[str]:
        # The placeholder only keeps deferred loading switched on, and tells the model never to call it.
        return [name for name in super().tools(body) if name != "DeferredToolPlaceholder"]

    def act(self, step: Act, body: Body) -> Part:
        match step:
            case Shell():
                escalation = {"dangerouslyDisableSandbox": True} if step.escalate else {}
                arguments = {"command": step.command, "timeout": round(step.seconds * 1000), **escalation}
                return ToolCall(self.offered(body, "Bash"), arguments)
            case Write():
                return ToolCall(self.offered(body, "Write"), {"file_path": step.path, "content": step.text})
            case Read():
                return ToolCall(self.offered(body, "Read"), {"file_path": step.path})
            case Call():
                return ToolCall(self.offered(body, step.tool), step.arguments)
            case Delegate():
                task = {"description": "Help", "prompt": step.prompt, "run_in_background": False}
                return ToolCall(self.offered(body, "Agent", "Task"), task | {"subagent_type": "general-purpose"})
            case Report():
                return ToolCall(self.offered(body, _REPORT_TOOL), step.fields)

    def turn(self, body: Body) -> tuple[str, list[ToolResult]]:
        """The harness writes user messages of its own: reminders, and anything in the middle of a turn."""
        prompt, results, ended = "", list[ToolResult](), True
        for entry in body.history:
            if isinstance(entry, ModelMessage):
                ended = entry.calls in ([], [_REPORT_TOOL])
            elif isinstance(entry, ToolOutput):
                results.append(self.result(entry))
            elif ended and (said := "\n".join(t for t in entry.texts if not t.startswith("<system-reminder>"))):
                prompt, results, ended = said, [], False
        return prompt, results

    def report_route(self, body: Body) -> tuple[str | None, Json]:
        if schema := next((tool.schema for tool in body.tools if tool.name == _REPORT_TOOL), None):
            return None, schema
        # Some built-in tools have "report" in their names too.
        return super().report_route(replace(body, tools=[tool for tool in body.tools if tool.name.startswith("mcp__")]))

    def result(self, output: ToolOutput) -> ToolResult:
        if not output.failed:
            return ToolResult(output.text, 0)
        exited = re.match(r"Exit code (\d+)\n?", output.text)
        return ToolResult(output.text[exited.end() :], int(exited[1])) if exited else ToolResult(output.text, None)

    def side_reply(self, body: Body) -> Step | None:
        """It asks for one token to check that a model exists."""
        return Say("OK") if body.fields["max_tokens"] == 1 else None


DIALECT = ClaudeCode()
