"""The real Cursor client against the stand-in bridge."""

import dataclasses
import threading
from contextlib import contextmanager
from http.client import HTTPConnection

import cursor_sdk as cursor
import psutil
import pytest
from support import from_objects

from bakeoff.core import registry
from bakeoff.core.events import Usage
from bakeoff.core.recipe import Recipe
from bakeoff.core.sdk import DUMMY_KEY, Task
from bakeoff.core.steps import Break, Call, Delegate, Fail, Read, Report, Say, Script, Shell, Write
from bakeoff.isolation.session import Session
from bakeoff.isolation.workspace import Workspace
from bakeoff.scripted.server import ScriptedServer
from bakeoff.sdks.cursor import REPORT_TOOL
from bakeoff.sdks.cursor import stand_in_bridge as cursor_bridge

CURSOR = registry.get("cursor")
SCHEMA = {"type": "object", "properties": {"category": {"type": "string"}}, "required": ["category"]}
REPORT = {"category": "flaky"}


@pytest.fixture
def workspace():
    with Workspace() as workspace:
        yield workspace


def production(workspace, role="triage", schema=SCHEMA, session_id=None, adjust=None):
    return CURSOR.triage(Task(role, workspace.repo, workspace.inputs, "pytest", schema, adjust=adjust), session_id)


def without_mcp(options):
    return dataclasses.replace(options, disallowed_tools=["mcp", "shell"])


@contextmanager
def opened(workspace, options, *steps, repeat=False):
    with (
        ScriptedServer(Script(*steps, repeat=repeat)) as server,
        Session.of(
            CURSOR, from_objects(CURSOR, *options) if isinstance(options, tuple) else options, workspace, server.url
        ) as session,
    ):
        yield session, server


def ask(workspace, options, *steps, repeat=False, prompt="Triage this."):
    with opened(workspace, options, *steps, repeat=repeat) as (session, server):
        return session.ask(prompt, timeout=60), server


def test_a_triage_runs_commands_and_reports_through_the_custom_tool(workspace):
    (workspace.inputs / "ci.log").write_text("FAILED test_one")
    steps = Read(str(workspace.inputs / "ci.log")), Shell("pwd; echo oops >&2; exit 3"), Report(REPORT)
    turn, server = ask(workspace, production(workspace), *steps)

    assert (turn.result.failure, turn.result.report) == (None, REPORT)
    assert [(command.output, command.exit_code) for command in turn.commands] == [(f"{workspace.repo}\noops\n", 3)]
    assert [event.tool for event in turn.of("tool-call")] == ["read", "shell", REPORT_TOOL]
    assert all(event.raw for event in turn.of("tool-call", "tool-result", "usage", "result"))
    reporting = next(request for request in server.requests if isinstance(request.step, Report))
    assert reporting.prompt.startswith("Triage this.")
    assert REPORT_TOOL in reporting.prompt
    assert [result.exit_code for result in reporting.results] == [0, 3]
    assert reporting.results[0].text == "FAILED test_one"
    assert server.refused == []


def test_usage_is_what_the_server_sent_and_no_charge_is_made_up(workspace):
    turn, server = ask(workspace, production(workspace), Shell("true"), Report(REPORT))
    assert turn.usage == sum((request.usage for request in server.requests), Usage())
    assert turn.usage.cache_read > 0
    assert turn.result.billed_usd is None


@pytest.mark.parametrize(
    ("role", "offered"), [("triage", {"shell", "read"}), ("audit", set()), ("fix", {"shell", "read", "edit"})]
)
def test_only_the_fix_role_can_edit(workspace, role, offered):
    _, server = ask(workspace, production(workspace, role), Write("new.py", "x = 1\n"))
    assert set(server.requests[0].tools) == offered | {REPORT_TOOL}
    assert (workspace.repo / "new.py").exists() == (role == "fix")


def test_a_denied_group_takes_the_custom_tools_along(workspace):
    options = production(workspace, adjust=without_mcp)
    turn, server = ask(workspace, options, Delegate("Help"), Report(REPORT))
    assert server.requests[0].tools == ["read"]
    assert turn.result.report is None


def test_prose_earns_one_reminder(workspace):
    turn, server = ask(workspace, production(workspace), Say("It is flaky."), repeat=True)
    assert len(server.requests) == len(turn.of("prompt")) == 2
    assert (turn.result.failure, turn.result.report, turn.result.text) == (None, None, "It is flaky.")


def test_a_report_after_the_reminder_counts_and_so_do_both_runs_tokens(workspace):
    turn, server = ask(workspace, production(workspace), Say("It is flaky."), Report(REPORT))
    assert turn.result.report == REPORT
    assert turn.usage == sum((request.usage for request in server.requests), Usage())


def test_without_a_schema_the_prompt_is_left_alone(workspace):
    turn, server = ask(workspace, production(workspace, "fix", None), Say("Fixed."))
    assert [request.prompt for request in server.requests] == ["Triage this."]
    assert [event.text for event in turn.of("text")] == ["Fixed."]


@pytest.mark.parametrize("fields", [{"category": 7}, {}])
def test_a_report_that_breaks_the_schema_is_passed_on(workspace, fields):
    turn, _ = ask(workspace, production(workspace), Report(fields))
    assert turn.result.report == fields
    assert len(turn.of("prompt")) == 1


def test_a_report_does_not_carry_over_to_the_next_turn(workspace):
    with opened(workspace, production(workspace), Report(REPORT)) as (session, _):
        reports = [session.ask("Triage this.", timeout=60).result.report for _ in range(2)]
    assert reports == [REPORT, None]


@pytest.mark.parametrize("step", [Fail(401), Fail(500), Break("cut"), Report(REPORT, then_fail=True)], ids=repr)
def test_a_lasting_fault_is_the_providers_and_its_usage_stays_unknown(workspace, step):
    turn, _ = ask(workspace, production(workspace), step, repeat=True)
    assert (turn.result.status, turn.result.failure, turn.usage) == ("error", "provider", None)
    assert len(turn.of("prompt")) == 1


def test_text_arrives_before_the_reply_is_complete(workspace):
    rest = threading.Event()
    with opened(workspace, (), Say("first second", pause=rest)) as (session, _):
        turn = session.ask("Hello", timeout=60, watch=lambda event: event.kind == "text-delta" and rest.set())
    assert [event.text for event in turn.of("text-delta", "text")] == ["first ", "second", "first second"]


def test_a_python_function_is_called_back_and_its_error_reaches_the_model(workspace):
    def divide(arguments, _context):
        return str(6 // arguments["by"])

    local = cursor.LocalAgentOptions(custom_tools={"divide": cursor.CustomTool(execute=divide, description="Divide 6")})
    steps = Call("divide", {"by": 2}), Call("divide", {"by": 0})
    turn, server = ask(workspace, (cursor.AgentOptions(local=local),), *steps)
    good, bad = server.requests[-1].results
    assert (good.text, good.exit_code, bad.exit_code) == ("3", 0, None)
    assert [event.ok for event in turn.of("tool-result")] == [True, False]


def test_a_command_gets_no_key_no_input_and_a_bounded_tail(workspace):
    steps = Shell("env"), Shell("cat"), Shell("seq 500000"), Shell("sleep 600 & echo left")
    turn, _ = ask(workspace, (), *steps)
    environment, nothing, long, background = (command.output for command in turn.commands)
    assert "HOME=" in environment
    assert DUMMY_KEY not in environment
    assert (nothing, background) == ("", "left\n")
    assert len(long) == cursor_bridge.OUTPUT_BYTES
    assert long.endswith("\n500000\n")


def test_cancel_ends_the_command_and_sends_no_reminder(workspace):
    with opened(workspace, production(workspace), Shell("touch started; exec sleep 600")) as (session, server):

        def cancel_once_started():
            if (workspace.repo / "started").exists():
                session.stop("cancelled", "Asked to.")

        turn = session.ask("Triage this.", timeout=60, tick=cancel_once_started)
        assert turn.result.status == "cancelled"
        assert "sleep" not in [process.name() for process in session.processes()]
    assert len(server.requests) == 1


def test_cancel_ends_a_stalled_reply(workspace):
    with opened(workspace, (), Break("stall")) as (session, _):
        turn = session.ask("Hi", timeout=60, watch=lambda e: e.kind == "text-delta" and session.stop("cancelled", ""))
    assert turn.result.status == "cancelled"


def test_a_bridge_that_dies_is_not_blamed_on_the_provider(workspace):
    with opened(workspace, (), Break("stall")) as (session, _):

        def kill_the_bridge(event):
            if event.kind == "text-delta":
                psutil.Process(session.pid).children()[0].kill()

        assert session.ask("Hi", timeout=60, watch=kill_the_bridge).result.failure == "harness"


def test_a_new_process_resumes_with_the_history_and_the_restrictions(workspace):
    first, _ = ask(workspace, production(workspace), Report(REPORT), prompt="Remember the heron.")
    second, server = ask(workspace, production(workspace, session_id=first.session_id), Report(REPORT))
    request = server.requests[0]
    assert (second.session_id, second.result.report) == (first.session_id, REPORT)
    assert "heron" in request.body
    assert "heron" not in request.prompt
    assert (request.results, "edit" in request.tools) == ([], False)


def test_resuming_a_lost_agent_fails(workspace):
    turn, server = ask(workspace, production(workspace, session_id="agent-lost"))
    assert (turn.result.failure, server.requests) == ("harness", [])


@pytest.mark.parametrize(
    "option",
    [
        lambda: cursor.AgentOptions(system_prompt="Be brief."),
        lambda: cursor.AgentOptions(local=cursor.LocalAgentOptions(sandbox=True)),
        lambda: cursor.SendOptions(max_turns=1),
    ],
    ids=["agent", "local", "send"],
)
def test_an_option_that_the_sdk_lacks_is_unsupported(workspace, option):
    turn, _ = ask(workspace, Recipe(roles=lambda: {"start": option}))
    assert turn.result.failure == "unsupported"


def test_the_stand_in_bridge_serves_only_its_own_client(workspace):
    with opened(workspace, ()) as (session, _):
        session.ask("Hi", timeout=60)
        (bridge,) = psutil.Process(session.pid).children()
        (address,) = (each.laddr for each in bridge.net_connections() if each.status == psutil.CONN_LISTEN)
        assert address.ip == "127.0.0.1"
        client = HTTPConnection(*address)
        client.request("POST", "/sdk.v1.SdkAgentService/CreateAgent", "{}", {"authorization": "Bearer wrong"})
        assert client.getresponse().status == 401
