"""A dialect is how one harness names its tools on a wire, so that `Shell("ls")` becomes its call."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from bakeoff.core.steps import Call, Delegate, Messages, Read, Report, Say, Shell, Step, Together, ToolResult, Write
from bakeoff.scripted.shells import words_of
from bakeoff.scripted.wire import Body, Json, Part, Text, Tool, ToolOutput, UserMessage, Wire

Act = Shell | Write | Read | Call | Delegate | Report
_REPORT_WORDS = {"report", "submit", "final", "finish", "respond", "complete"}
#: What frameworks call the tool that they add for an output schema.
_REPORT_TOOLS = {"set_model_response", "json"}


class NotOffered(Exception):
    """The step needs a tool that the request did not offer. Some SDKs would run it anyway, which no model would try."""


class Dialect(ABC):
    """An SDK's folder gives one as `DIALECT` in its dialect.py."""

    wire: Wire
    #: See `Reply.terse`.
    terse = False
    #: The SDK whose harness this is, if it is one.
    harness: str | None = None
    #: A pattern for the files in which the harness is told which commands to allow.
    settings_files = ""
    #: How its answer starts when its settings don't allow a tool at all.
    refusals: tuple[str, ...] = ()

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

    def instructions(self, body: Body) -> str:
        """The part of the system prompt that the program may have written."""
        return body.system

    def tools(self, body: Body) -> list[str]:
        return [tool.name for tool in body.tools]

    def described(self, body: Body) -> list[Tool]:
        """The tools to call by their schemas: all but those that only `Write`, `Delegate` or `Report` can use."""
        return list(body.tools)

    def withheld(self, body: Body) -> list[str]:
        """Tools of which the harness gives only the name until the model looks them up."""
        return []

    def look_up(self, body: Body) -> Call | None:
        """The call after which no tool is withheld."""
        return None

    def subagents(self, body: Body) -> list[str]:
        """Each `kind` that `Delegate` can name."""
        return [Delegate.kind] if self.offers(body, Delegate("")) else []

    def named_commands(self, settings: str) -> dict[str, bool]:
        """The commands that these settings allow, each with whether it is exempt from the sandbox too."""
        return {}

    def part(self, step: Act, body: Body) -> Part:
        if isinstance(step, Shell) and body.shell:
            name, arguments = body.shell
            step = Call(name, arguments(step.command))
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

    def parts(self, step: Step, body: Body) -> Iterator[Part]:
        if isinstance(step, Together):
            yield from (part for each in step.steps for part in self.parts(each, body))
        elif isinstance(step, Messages):
            yield from (Text(text, phase) for text, phase in step.said)
            yield from self.parts(step.then, body) if step.then else ()
        elif isinstance(step, Act):
            yield self.part(step, body)
        else:
            yield Text(step.text if isinstance(step, Say) else "Let me see.")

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
            if ending in names:
                return ending
            for name in names:
                if name.endswith((f"__{ending}", f".{ending}")):
                    return name
        raise NotOffered(endings[0])


def takes_reports(name: str) -> bool:
    words = words_of(name)
    return name in _REPORT_TOOLS or (bool(words & _REPORT_WORDS) and not words & {"get", "read", "list", "fetch"})
