"""A dialect is how one harness names its tools on a wire, so that `Shell("ls")` becomes its call."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator

from bakeoff.core.steps import Call, Delegate, Messages, Read, Report, Say, Shell, Step, ToolResult, Write
from bakeoff.scripted.shells import words_of
from bakeoff.scripted.wire import Body, Json, Part, Text, Tool, ToolCall, ToolOutput, UserMessage, Wire

Act = Shell | Write | Read | Call | Delegate | Report
_REPORT_WORDS = {"report", "submit", "final", "finish"}
#: What frameworks call the tool that they add for an output schema.
_REPORT_TOOLS = {"set_model_response", "json"}


class NotOffered(Exception):
    """The step needs a tool that the request did not offer. Some SDKs would run it anyway, which no model would try."""


class Dialect(ABC):
    """An SDK's folder gives one as `DIALECT` in its dialect.py."""

    wire: Wire
    #: See `Reply.terse`.
    terse = False

    @abstractmethod
    def recognises(self, body: Body) -> bool:
        """Whether this harness sent the request. It may offer none of its own tools, so their names are not enough."""

    @abstractmethod
    def act(self, step: Act, body: Body) -> Part:
        """Raises `NotOffered` if the request has no tool for the step."""

    @abstractmethod
    def result(self, output: ToolOutput) -> ToolResult: ...

    @abstractmethod
    def side_reply(self, body: Body) -> Step | None:
        """The answer, if this is a request that the harness makes for itself."""

    def tools(self, body: Body) -> list[str]:
        return [tool.name for tool in body.tools]

    def own_tools(self, body: Body) -> list[Tool]:
        """Those that the program has added to the harness's."""
        described = {tool.name: tool for tool in body.tools}
        return [described.get(name, Tool(name)) for name in self.tools(body) if name.startswith("mcp__")]

    def withheld(self, body: Body) -> list[str]:
        """MCP tools, or whole servers, of which the harness lists only the name until the model looks them up."""
        said = [
            body.system,
            *(text for entry in body.history if isinstance(entry, UserMessage) for text in entry.texts),
        ]
        named = re.findall(r"^(?:- )?(mcp__[\w-]+)(?::.*)?$", "\n".join(said), re.MULTILINE)
        return [name for name in dict.fromkeys(named) if name not in self.tools(body)]

    def part(self, step: Act, body: Body) -> Part:
        if isinstance(step, Shell) and body.shell:
            name, arguments = body.shell
            step = Call(name, arguments(step.command))
            if name in self.withheld(body):
                return ToolCall(name, step.arguments)
        return self.act(step, body)

    def turn(self, body: Body) -> tuple[str, list[ToolResult]]:
        """The prompt of the turn under way, and the tool results since."""
        prompt, outputs = "", list[ToolOutput]()
        for entry in body.history:
            if isinstance(entry, UserMessage):
                prompt, outputs = "\n".join(entry.texts), []
            elif isinstance(entry, ToolOutput):
                outputs.append(entry)
        return prompt, [self.result(output) for output in outputs]

    def parts(self, step: Say | Messages | Act, body: Body) -> Iterator[Part]:
        if isinstance(step, Messages):
            yield from (Text(text, phase) for text, phase in step.said)
            yield from self.parts(step.then, body) if step.then else ()
        else:
            yield Text(step.text) if isinstance(step, Say) else self.part(step, body)

    def offers(self, body: Body, step: Step) -> bool:
        try:
            return not isinstance(step, Act) or bool(self.part(step, body))
        except NotOffered:
            return False

    def report_route(self, body: Body) -> tuple[str | None, Json]:
        """A tool of the program's own that takes its report, and the schema. Without a tool, `Report` is the way."""
        tool = next((tool for tool in body.tools if tool.name == body.forced_tool or takes_reports(tool.name)), None)
        return (tool.name, tool.schema) if tool and not body.output_schema else (None, body.output_schema)

    def offered(self, body: Body, *endings: str) -> str:
        """The full name of a tool, to which the harness may have added a prefix."""
        names = self.tools(body)
        for ending in endings:
            for name in names:
                if name == ending or name.endswith((f"__{ending}", f".{ending}")):
                    return name
        raise NotOffered(endings[0])


def takes_reports(name: str) -> bool:
    words = words_of(name)
    return name in _REPORT_TOOLS or (bool(words & _REPORT_WORDS) and not words & {"get", "read", "list", "fetch"})
