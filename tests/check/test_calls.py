"""How the check reads a program's tools, and finds its shell."""

import random
import shlex
import string

import jsonschema
import pytest

from bakeoff.engine.agenda import named_shell
from bakeoff.engine.filling import first_calls
from bakeoff.engine.form import Form
from bakeoff.scripted import anthropic
from bakeoff.scripted.shells import shell_of
from bakeoff.scripted.wire import Tool
from bakeoff.sdks.codex.declarations import declared

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
WORDS = {"type": "array", "items": TEXT}


def tool(name, needed, optional=None, description=""):
    return Tool(name, description, {"type": "object", "properties": needed | (optional or {}), "required": [*needed]})


# The parameters of published servers: mcp-shell-server 1.1.14, mcp-server-commands 0.5.0 and Desktop Commander 0.3.5.
SHELL_EXECUTE = tool("shell_execute", {"command": WORDS}, {"stdin": TEXT, "directory": TEXT, "timeout": NUMBER})
RUN_COMMAND = tool("run_command", {"command": TEXT}, {"workdir": TEXT, "stdin": TEXT})
START_PROCESS = tool("start_process", {"command": TEXT, "timeout_ms": NUMBER}, {"shell": TEXT})
INTERACT = tool("interact_with_process", {"pid": NUMBER, "input": TEXT})
EDITOR = tool("edit", {"command": {"enum": ["view", "create"]}, "path": TEXT})


@pytest.mark.parametrize(
    ("offered", "expected"),
    [
        (SHELL_EXECUTE, {"command": ["make", "test"]}),
        (RUN_COMMAND, {"command": "make test"}),
        (START_PROCESS, {"command": "make test", "timeout_ms": 600_000}),
        (tool("spawn", {"command": TEXT}, {"args": WORDS}), {"command": "make", "args": ["test"]}),
        (tool("go", {"CommandLine": TEXT, "Cwd": TEXT}), {"CommandLine": "make test", "Cwd": "."}),
        (tool("terminal", {"input": TEXT}, {"note": TEXT}), {"input": "make test"}),
        (tool("x", {"cmd": {"anyOf": [WORDS, TEXT]}, "t": NUMBER | {"maximum": 60}}), {"cmd": "make test", "t": 60}),
        (tool("x", {"cmd": True, "mode": {"anyOf": [{"const": "a"}]}}), {"cmd": "make test", "mode": "a"}),
    ],
)
def test_a_command_fits_the_schema_that_the_tool_offers(offered, expected):
    assert shell_of(offered).arguments("make test") == expected
    jsonschema.validate(expected, offered.schema)


def test_a_command_means_the_same_as_a_list_of_words():
    chance = random.Random(3)
    for _ in range(2000):
        command = "".join(chance.choices("ab  '=" * 8 + string.punctuation + "\n", k=chance.randrange(1, 12)))
        words = shell_of(SHELL_EXECUTE).arguments(command)["command"]
        if words != ["sh", "-c", command]:
            assert words == shlex.split(command) and "=" not in words[0] and not set(command) & set('$*?;&|<>`\n\\"~#(')


@pytest.mark.parametrize(
    ("tools", "hint", "arguments"),
    [
        ([RUN_COMMAND, SHELL_EXECUTE], "shell_execute", {"command": ["ls"]}),
        ([tool("ops__do", {"what": TEXT})], "do", {"what": "ls"}),
        ([tool("do", {"what": TEXT, "why": TEXT})], "do", None),
        ([EDITOR, INTERACT, RUN_COMMAND], "run", None),
    ],
)
def test_a_named_shell_is_used_only_if_it_is_clear_where_its_command_goes(tools, hint, arguments):
    found = named_shell(hint, tools)
    assert (found and found.arguments("ls")) == arguments


def test_the_bash_tool_that_anthropic_defines_needs_no_schema():
    [bash] = anthropic.read({"messages": [], "tools": [{"type": "bash_20250124", "name": "bash"}]}).tools
    assert shell_of(bash).arguments("ls") == {"command": "ls"}


def test_codexs_declarations_are_read_as_schemas():
    text = 'declare const tools: { look(args: { path: string; deep?: boolean; as: "a" | "b"; }): Promise<unknown>; };'
    [look] = declared(text)
    jsonschema.validate({"path": "x", "as": "b"}, look.schema)
    assert (look.name, look.schema["required"]) == ("look", ["path", "as"])


def test_a_tool_is_called_in_every_shape_and_each_call_fits():
    chance = random.Random(6)

    def schema(depth, marks):
        """Each leaf is a constant of its own, so a call shows which it came to."""
        kind = chance.choice(["object", "array", "anyOf", "oneOf", "$ref", "allOf"] if depth else ["const"])
        if kind == "const":
            marks.append(f"mark-{len(marks)}.")
            return {"const": marks[-1]}
        parts = [schema(depth - 1, marks) for _ in range(2 if kind in ("object", "anyOf", "oneOf") else 1)]
        if kind == "object":
            return tool("", dict(zip("ab", parts, strict=True))).schema
        if kind == "$ref":
            shared[name := f"d{len(shared)}"] = parts[0]
            return {"$ref": f"#/$defs/{name}"}
        return {"type": "array", "items": parts[0], "minItems": 1} if kind == "array" else {kind: parts}

    for _ in range(150):
        marks, shared = [], {}
        whole = tool("", {"x": schema(3, marks)}).schema | {"$defs": shared}
        form = Form(Tool("act", "", whole))
        calls = [call for each in (form, *form.others()) for call in first_calls(each)]
        assert [mark for mark in marks if mark not in repr(calls)] == [], whole
        assert all(jsonschema.Draft202012Validator(whole).is_valid(call.arguments) for call in calls), whole
