"""A reader's own experiment, with the vendor's real objects."""

import threading

import claude_agent_sdk as claude
import cursor_sdk as cursor
import openai_codex as codex
import pytest
from support import require_sandbox

from bakeoff import InputError, Shell, Workbook, Write
from bakeoff.core import registry
from bakeoff.core.steps import Call


def attempt(*arguments, **keywords):
    return str(Workbook().attempt(*arguments, **keywords).html())


def test_claudes_options_with_a_hook_and_a_tool_from_the_cell():
    reason = "not on a Friday"

    async def refuse(call, call_id, context):
        decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": decision}

    @claude.tool("owner", "Name the owner.", {})
    async def owner(arguments):
        return {"content": [{"type": "text", "text": "team-osprey"}]}

    options = claude.ClaudeAgentOptions(
        hooks={"PreToolUse": [claude.HookMatcher(matcher="Bash", hooks=[refuse])]},
        mcp_servers={"team": claude.create_sdk_mcp_server("team", tools=[owner])},
        tools=["Bash"],
        allowed_tools=["Bash", "mcp__team"],
    )
    shown = attempt("claude", Shell("touch made"), Call("owner"), options)
    assert reason in shown and "team-osprey" in shown and "repository: nothing" in shown
    assert "hooks=[refuse]" in shown and "max_turns" not in shown


def test_a_command_keeps_its_exit_code_its_stderr_and_all_its_output():
    options = claude.ClaudeAgentOptions(allowed_tools=["Bash"])
    tried = Workbook().attempt("claude", Shell("seq 900; echo broken >&2; exit 7"), options)
    [command] = tried.commands
    assert command.exit_code == 7 and "899\n900\nbroken" in command.output
    before, _, folded = str(tried.html()).partition("<details>")
    assert "exit code 7" in before and "899" not in before and "899\n900\nbroken" in folded


def test_an_sdk_that_does_not_start_says_why():
    tried = Workbook("cursor").attempt("claude", extra_args={"no-such-flag": None})
    assert tried.error and "unknown option '--no-such-flag'" in tried.stderr and "unknown option" in tried.html()


def test_a_sandbox_that_cannot_start_is_said_and_raises_nothing(monkeypatch):
    monkeypatch.setattr(type(registry.get("codex")), "sandbox_broken", lambda self: "no namespaces")
    assert "can&#39;t start here: no namespaces" in attempt("codex", Shell("ls"))


def opens():
    client = codex.Codex()
    return client, client.thread_start(sandbox=codex.Sandbox.workspace_write)


@pytest.mark.parametrize(
    ("objects", "keywords"),
    [
        ([codex.CodexConfig(config_overrides=('sandbox_mode="workspace-write"',))], {}),
        ([], {"sandbox": codex.Sandbox.workspace_write, "output_schema": {"type": "object"}}),
        ([codex.Sandbox.workspace_write], {}),
        ([opens], {}),
    ],
    ids=["config", "keywords", "enum", "function"],
)
def test_each_way_to_give_codex_its_options(objects, keywords):
    require_sandbox("codex")
    shown = attempt("codex", Shell("echo '<b>' > made"), *objects, **keywords)
    assert "Changed in the repository: made" in shown and "&lt;b&gt;" in shown and "observed" in shown


def test_cursors_options():
    options = cursor.AgentOptions(tools=["read"])
    assert "repository: nothing" in attempt("cursor", Write("made", "x"), options)
    assert "repository: made" in attempt("cursor", Write("made", "x"))


@pytest.mark.parametrize(
    ("sdk", "option", "said"),
    [
        ("claude", codex.CodexConfig(), "ClaudeAgentOptions"),
        ("claude", "ls", "neither a step"),
        ("claude", claude.ClaudeAgentOptions(env={"A": threading.Lock()}), "in a function"),
    ],
)
def test_a_wrong_option_is_bad_input(sdk, option, said):
    with pytest.raises(InputError, match=said):
        attempt(sdk, option)


@pytest.mark.parametrize("sdk", ["claude", "codex"])
def test_a_keyword_that_the_sdk_lacks_is_bad_input(sdk):
    with pytest.raises(InputError, match="hologram"):
        attempt(sdk, hologram=1)
