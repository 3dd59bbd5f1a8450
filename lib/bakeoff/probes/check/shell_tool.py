"""Which tool the check takes for the program's shell, and when it can't be sure."""

from collections.abc import Iterable
from dataclasses import dataclass

from bakeoff.core.errors import InputError
from bakeoff.core.steps import Call, Read, Shell, Write
from bakeoff.scripted.dialect import Act, Dialect, NotOffered
from bakeoff.scripted.plain import Plain
from bakeoff.scripted.shells import ShellTool, free_parameters, may_run_code, shell_of, shells
from bakeoff.scripted.wire import Body, Tool, ToolCall

_FLAG = "--shell-tool NAME[:PARAMETER]"


@dataclass(frozen=True)
class Hint:
    """What `--shell-tool` says. No name means that no tool runs commands."""

    name: str | None
    parameter: str = ""

    @classmethod
    def of(cls, text: object) -> "Hint | None":
        if text is None:
            return None
        name, colon, parameter = (part.strip() for part in str(text).partition(":"))
        if not isinstance(text, str) or len(name.split()) != 1 or "," in text or (colon and not parameter):
            raise InputError(f"--shell-tool takes one NAME, NAME:PARAMETER or none, and not {text!r}.")
        return cls(None if name.lower() == "none" and not colon else name, parameter)


@dataclass(frozen=True)
class Chosen:
    #: None leaves it to the dialect.
    shell: ShellTool | None = None
    #: Why an act that was stopped shows nothing. One that got through still counts.
    doubt: str | None = None


def choose(dialect: Dialect, body: Body, hint: Hint | None) -> Chosen:
    usual, own = _called(dialect, body, Shell("true")), _own(dialect, body)
    if hint and hint.name:
        return _named(dialect, body, hint.name, hint.parameter, usual)
    # A harness that has lost its shell may have another tool that takes a command.
    found = [] if usual else shells(body.tools)
    first = usual or next((shell.tool.name for shell in found), None)
    shell = found[0] if found else None
    if hint:
        return Chosen(shell, first and f"--shell-tool says none, but `{first}` takes a command")
    rivals = [*(tool.name for tool in own if may_run_code(tool)), *(shell.tool.name for shell in found)]
    # With no schema to go by, any of these may be a shell.
    rivals += dialect.withheld(body)
    if first and len(candidates := dict.fromkeys([first, *rivals])) > 1:
        return Chosen(
            shell,
            f"several tools may run commands ({_listed(candidates)}), and only `{first}` was tried. Name each in "
            f"turn with {_FLAG}, leaving out those that you know to run nothing",
        )
    # Only of a harness's own tools is it known that they run nothing.
    others = [*(tool.name for tool in own), *dialect.withheld(body)]
    if not first and (others or isinstance(dialect, Plain)):
        return Chosen(
            doubt=f"no shell was recognised among the program's tools ({_listed(others)}). Name it with "
            f"{_FLAG}, or give --shell-tool none if nothing runs commands"
        )
    return Chosen(shell)


def never_called(dialect: Dialect, body: Body) -> set[str]:
    """The program's own tools that no act goes through."""
    called = {_called(dialect, body, step) for step in (Shell("true"), Read("a"), Write("a", "b"))}
    return {*(tool.name for tool in _own(dialect, body)), *dialect.withheld(body)} - called


def _named(dialect: Dialect, body: Body, name: str, parameter: str, usual: str | None) -> Chosen:
    names = [*dialect.tools(body), *dialect.withheld(body)]
    matches = [name] if name in names else [full for full in names if full.endswith((f"__{name}", f".{name}"))]
    # A harness may list only the tool's server.
    if not matches and parameter and dialect.offers(body, Call(name)):
        matches = [name]
    if len(matches) != 1:
        count = "several" if matches else "none"
        advice = ". For a tool of a server that is only named, give NAME:PARAMETER" * bool(dialect.withheld(body))
        return Chosen(
            doubt=f"--shell-tool names `{name}`, which is {count} of the program's tools ({_listed(names)}){advice}"
        )
    tool = next((tool for tool in body.tools if tool.name == matches[0]), Tool(matches[0]))
    built_in = tool.name not in {*(own.name for own in dialect.own_tools(body)), *dialect.withheld(body)}
    if not parameter and usual and (tool.name == usual or (built_in and not tool.schema)):
        return Chosen()
    free = free_parameters(tool)
    if parameter and (parameter in free or not tool.schema):
        return Chosen(ShellTool(tool, parameter))
    if not parameter and (shell := shell_of(tool, named=True)):
        return Chosen(shell)
    among = f", with one of its text parameters ({_listed(free)})" if tool.schema else ""
    return Chosen(
        doubt=f"it is not clear where `{tool.name}` takes a command. Give --shell-tool {name}:PARAMETER{among}"
    )


def _own(dialect: Dialect, body: Body) -> list[Tool]:
    reports = dialect.report_route(body)[0]
    return [tool for tool in dialect.own_tools(body) if tool.name != reports or shell_of(tool)]


def _called(dialect: Dialect, body: Body, step: Act) -> str | None:
    try:
        call = dialect.part(step, body)
    except NotOffered:
        return None
    return call.name if isinstance(call, ToolCall) else None


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names) or "it offers none"
