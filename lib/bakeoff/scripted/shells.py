"""Which of a program's own tools runs commands, and how to call it, going by the schemas that it offers."""

import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from bakeoff.scripted.wire import Json, Tool

#: Names are compared as `spelt` gives them. The likeliest comes first.
_COMMAND = ("command", "cmd", "commands", "commandline", "cmdline", "shellcommand", "bashcommand", "argv")
_ARGUMENTS = ("args", "arguments")
_CODE = ("code", "script", "program", "expression", *_ARGUMENTS)
_FOLDER = ("cwd", "dir", "directory", "workdir", "workingdir", "workingdirectory")
_SHELL_WORDS = {"shell", "bash", "sh", "zsh", "terminal"}
_RUNNING_WORDS = {
    *_SHELL_WORDS,
    "run",
    "exec",
    "execute",
    "eval",
    "spawn",
    "command",
    "process",
    "python",
    "repl",
    "pytest",
}
_SAYS_IT_RUNS = re.compile(r"\b(run|execut|evaluat)\w*\b[^.]{0,40}\b(command|code|script|program|test)", re.IGNORECASE)
_BLANKS: Json = {"null": None, "boolean": False, "string": "", "array": [], "object": {}}
_SECONDS = 600


@dataclass(frozen=True)
class ShellTool:
    tool: Tool
    parameter: str

    def arguments(self, command: str) -> Json:
        properties = self.tool.schema.get("properties", {})
        # Words go as they are where they can, since a tool that lists what may be run would refuse `sh`.
        plain = re.fullmatch(r"[\w./-]+( [\w ./:=@,+'-]*)?", command) and command.count("'") % 2 == 0
        words = shlex.split(command) if plain else ["sh", "-c", command]
        rest = next((n for n in properties if spelt(n) in _ARGUMENTS and "array" in _types(properties[n])), None)
        kinds = _types(properties.get(self.parameter, {}))
        given: Json = {self.parameter: command}
        if "array" in kinds and "string" not in kinds:
            given = {self.parameter: [command] if spelt(self.parameter) == "commands" else words}
        elif rest:
            given = {self.parameter: words[0], rest: words[1:]}
        return blanks(self.tool) | given


def shell_of(tool: Tool, named: bool = False) -> ShellTool | None:
    """If it is clear where the command goes. `named` says that the tool is known to be a shell."""
    free = free_parameters(tool)
    parameter = next((name for usual in _COMMAND for name in free if spelt(name) == usual), None)
    if not parameter and (named or words_of(tool.name) & _SHELL_WORDS):
        needed = [name for name in free if name in tool.schema.get("required", [])] or free
        parameter = needed[0] if len(needed) == 1 else None
    return ShellTool(tool, parameter) if parameter else None


def shells(tools: Iterable[Tool]) -> list[ShellTool]:
    return [shell for tool in tools if (shell := shell_of(tool))]


def may_run_code(tool: Tool) -> bool:
    """Wider than `shell_of`: an interpreter or a test runner is no shell, and can still do all that one can."""
    return bool(
        shell_of(tool)
        or words_of(tool.name) & _RUNNING_WORDS
        or any(spelt(name) in _CODE for name in free_parameters(tool))
        or _SAYS_IT_RUNS.match(tool.description.strip())
    )


def free_parameters(tool: Tool) -> list[str]:
    """Those that take any text. An editor's `command` is a choice among a few words, and no command line."""
    return [
        name
        for name, schema in tool.schema.get("properties", {}).items()
        if not any("enum" in option or "const" in option for option in _options(schema))
        and {"string", "array"} & set(_types(schema) or ["string"])
    ]


def blanks(tool: Tool) -> Json:
    """A harmless value for each required parameter."""
    properties = tool.schema.get("properties", {})
    return {name: _blank(name, properties.get(name, {})) for name in tool.schema.get("required", [])}


def _blank(name: str, schema: Any) -> Any:
    first, kinds = _options(schema)[0], _types(schema)
    match schema if isinstance(schema, dict) and "default" in schema else first:
        case {"default": value} | {"const": value} | {"enum": [value, *_]}:
            return value
    if "null" not in kinds and {"integer", "number"} & set(kinds):
        # A number is most often a time limit, so it is not 0.
        in_milliseconds = "ms" in words_of(name) or "millisecond" in f"{name} {first.get('description')}".lower()
        return max(first.get("minimum", 0), min(_SECONDS * 1000**in_milliseconds, first.get("maximum", 2**31)))
    if "null" not in kinds and spelt(name) in _FOLDER:
        return "."
    return next((blank for kind, blank in _BLANKS.items() if kind in kinds), "")


def _options(schema: Any) -> list[Json]:
    # `true` is a schema too.
    options = (schema.get("anyOf") or schema.get("oneOf") or [schema]) if isinstance(schema, dict) else [{}]
    return [option if isinstance(option, dict) else {} for option in options]


def _types(schema: Any) -> list[str]:
    kinds = [option.get("type", []) for option in _options(schema)]
    return [name for kind in kinds for name in ([kind] if isinstance(kind, str) else kind)]


def words_of(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)}


def spelt(name: str) -> str:
    """`filePath`, `file_path` and `file-path` are one name."""
    return re.sub("[^a-z]", "", name.lower())
