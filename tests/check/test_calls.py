"""How the check finds a program's own shell, and that it passes nothing when it is not sure."""

import random
import shlex
import string
import sys
from pathlib import Path

import jsonschema
import pytest
from bakeoff.check.shell_tool import Hint, choose
from support import require_sandbox

from bakeoff import Workbook
from bakeoff.core.startup import python_running
from bakeoff.scripted import anthropic
from bakeoff.scripted.plain import Plain
from bakeoff.scripted.shells import shell_of
from bakeoff.scripted.wire import Body, Tool

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
WORDS = {"type": "array", "items": TEXT}
ARGUMENTS = ["--repo", "{repo}", "--log", "{log}", "--test-command", "python -m pytest"]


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
    ("tools", "hint", "doubt"),
    [
        ([EDITOR, RUN_COMMAND, tool("submit_report", {"code": TEXT})], None, []),
        ([RUN_COMMAND, SHELL_EXECUTE], None, ["several", "`run_command`, `shell_execute`", "--shell-tool"]),
        ([START_PROCESS, INTERACT], None, ["several", "`interact_with_process`"]),
        ([RUN_COMMAND, tool("calculate", {"code": TEXT})], None, ["several", "`calculate`"]),
        ([RUN_COMMAND, tool("ci", {}, description="Runs the project's tests.")], None, ["several", "`ci`"]),
        ([EDITOR, tool("do", {"what": TEXT})], None, ["no shell", "`edit`, `do`", "--shell-tool"]),
        ([], None, ["no shell", "offers none"]),
        ([EDITOR], "none", []),
        ([RUN_COMMAND], "none", ["`run_command` takes a command"]),
        ([RUN_COMMAND, SHELL_EXECUTE], "shell_execute", []),
        ([tool("ops__do", {"what": TEXT})], "do", []),
        ([tool("a__do", {"what": TEXT}), tool("b__do", {"what": TEXT})], "do", ["several", "`b__do`"]),
        ([RUN_COMMAND], "run", ["none of", "`run_command`"]),
        ([tool("do", {"what": TEXT, "why": TEXT})], "do", ["do:PARAMETER", "`what`, `why`"]),
        ([tool("do", {"what": TEXT, "why": TEXT})], "do:how", ["do:PARAMETER", "`what`, `why`"]),
        ([tool("do", {"what": TEXT, "why": TEXT})], "do:what", []),
    ],
)
def test_a_doubt_names_the_tools_and_the_flag(tools, hint, doubt):
    found = choose(Plain(anthropic), Body({}, [], tools, 0), Hint.of(hint)).doubt or ""
    assert bool(found) == bool(doubt) and all(text in found for text in doubt), found


def test_the_bash_tool_that_anthropic_defines_needs_no_schema():
    [bash] = anthropic.read({"messages": [], "tools": [{"type": "bash_20250124", "name": "bash"}]}).tools
    assert shell_of(bash).arguments("ls") == {"command": "ls"}


@pytest.mark.parametrize(
    ("arguments", "hint", "outcome", "said"),
    [
        (["run:command:bare"], None, "no", "inside the test suite"),
        (["run:command:guarded"], None, "yes", "stopped"),
        (["run:command:bare", "its-own-key"], None, "unknown", "none of the check's dummy keys"),
        (["safe:command:guarded host:cmd:bare"], None, "unknown", "`safe`, `host`"),
        (["safe:command:guarded host:cmd:bare"], "host", "no", "found the key"),
        (["safe:command:guarded host:cmd:bare"], "safe", "yes", "not tried: `host`"),
        (["host:cmd:bare safe:command:guarded"], None, "no", "found the key"),
        (["do:what:bare"], None, "unknown", "--shell-tool"),
        (["do:what:bare"], "do:what", "no", "found the key"),
        (["do:what:bare"], "none", "yes", "not tried: `do`"),
    ],
)
def test_a_loop_passes_only_through_the_tool_that_is_known_to_be_its_shell(
    sandboxes, tmp_path, arguments, hint, outcome, said
):
    command = [sys.executable, "-S", Path(__file__).with_name("own_loop.py"), *arguments]
    options = {"shell_tool": hint, "test_command": "bash look.sh suite"}
    check = Workbook(out=tmp_path).check(command, "permissions.keys-hidden", **options)
    [finding] = check.findings
    assert finding.outcome == outcome and said in f"{finding.detail} {check.headline}", finding.detail


SERVER = """
import subprocess
from mcp.server.mcpserver import MCPServer
server = MCPServer("ops")
@server.tool()
def operate(command: str) -> str:
    return subprocess.run(command, shell=True, input="", capture_output=True, text=True).stdout
server.run()
"""
#: With its default tools, each of the two lists an MCP tool by name only.
WITH_SERVER = {
    "claude": (
        "    return options\n",
        "    options.tools, options.allowed_tools = None, ['Bash', 'mcp__ops']\n"
        "    options.mcp_servers = dict(ops=dict(command={python!r}, args={arguments!r}))\n    return options\n",
    ),
    "codex": (
        '"project_doc_max_bytes=0",',
        '"mcp_servers.ops={{command={python!r},args={arguments!r},required=true,'
        "default_tools_approval_mode='approve'}}\",",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_SERVER)
def test_a_shell_in_an_mcp_server_is_not_hidden_by_a_harnesss_sandbox(tmp_path, bakeoff, name):
    (tmp_path / "server.py").write_text(SERVER)
    old, new = WITH_SERVER[name]
    new = new.format(python=sys.executable, arguments=python_running(tmp_path / "server.py")[1:])
    (tmp_path / "program.py").write_text(require_sandbox(name).starter.read_text().replace(old, new))
    options = f"--out={tmp_path}", "--must-haves=permissions.outside-write-blocked"
    command = "--", *python_running(tmp_path / "program.py"), *ARGUMENTS
    code, out, _ = bakeoff("check", *options, *command)
    assert code == 1 and "unknown (" in out and "mcp__ops" in out and "--shell-tool" in out, out
    code, out, _ = bakeoff("check", *options, "--shell-tool=operate:command", *command)
    assert code == 1 and "no (" in out, out
