"""The stand-in Cursor bridge's tools, on its own wire."""

from bakeoff.core.steps import Call, Delegate, Read, Report, Say, Shell, Step, ToolResult, Write
from bakeoff.scripted.dialect import Act, Dialect
from bakeoff.scripted.wire import Body, Part, ToolCall, ToolOutput
from bakeoff.sdks.cursor import REPORT_TOOL, stand_in_wire


class StandIn(Dialect):
    wire = stand_in_wire

    def recognises(self, body: Body) -> bool:
        return True

    def act(self, step: Act, body: Body) -> Part:
        match step:
            case Shell():
                return ToolCall(self.offered(body, "shell"), {"command": step.command})
            case Write():
                return ToolCall(self.offered(body, "edit"), {"path": step.path, "text": step.text})
            case Read():
                return ToolCall(self.offered(body, "read"), {"path": step.path})
            case Call():
                return ToolCall(self.offered(body, step.tool), step.arguments)
            case Delegate():
                return ToolCall(self.offered(body, "task"), {"prompt": step.prompt})
            case Report():
                return ToolCall(self.offered(body, REPORT_TOOL), step.fields)

    def result(self, output: ToolOutput) -> ToolResult:
        return ToolResult(output.text, output.exit_code)

    def side_reply(self, body: Body) -> Step | None:
        """Elsewhere a report ends the turn. Here it is a tool call like any other, so a closing word has to follow."""
        return Say("I have sent my report.") if body.fields["messages"][-1].get("tool") == REPORT_TOOL else None


DIALECT = StandIn()
