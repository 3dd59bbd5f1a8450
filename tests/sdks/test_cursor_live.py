"""Live mode, with a dummy key: the real Cursor client and its real bridge, against a stand-in REST API on loopback."""

import itertools
import json
import threading
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import cursor_sdk as cursor
import psutil
import pytest
from support import from_objects, require_sandbox

from bakeoff.core import registry
from bakeoff.core.events import Usage
from bakeoff.core.sdk import DUMMY_KEY, Task
from bakeoff.core.steps import Script
from bakeoff.isolation.confine import Enclosure
from bakeoff.isolation.session import Session
from bakeoff.isolation.workspace import Workspace, network
from bakeoff.scripted.server import ScriptedServer
from bakeoff.sdks.cursor import reader
from bakeoff.sdks.cursor.stand_in_cloud import MODEL, CloudApi, Playback, command, say

CURSOR = registry.get("cursor")
REPOSITORY = cursor.CloudRepository(url="https://example.invalid/shop")
CLOUD = (cursor.AgentOptions(cloud=cursor.CloudAgentOptions(repos=[REPOSITORY])),)


@pytest.fixture
def workspace():
    with Workspace() as workspace:
        yield workspace


@pytest.fixture
def live(workspace, monkeypatch):
    @contextmanager
    def opened(api, options):
        with api, ScriptedServer(Script()) as proxy:
            for name, value in (api.variables | network(proxy.url)).items():
                monkeypatch.setenv(name, value)
            with Session.of(
                CURSOR, from_objects(CURSOR, *options) if isinstance(options, tuple) else options, workspace, None
            ) as session:
                yield session
            assert proxy.refused == []

    return opened


def production(workspace, role="triage", model=None):
    return CURSOR.triage(Task(role, workspace.repo, workspace.inputs, "pytest", {"type": "object"}, model=model))


def usage(**counts):
    zeros = dict.fromkeys(("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"), 0)
    return "interaction_update", {"type": "turn-ended", "usage": zeros | counts}


@pytest.mark.parametrize(
    ("caller", "model", "missing"),
    [
        ({}, None, "CURSOR_API_KEY and CURSOR_MODEL_ID"),
        ({"CURSOR_API_KEY": "k"}, None, "CURSOR_MODEL_ID"),
        ({"CURSOR_MODEL_ID": "m"}, None, "CURSOR_API_KEY"),
        ({"CURSOR_API_KEY": "k"}, "m", None),
        ({"CURSOR_API_KEY": "k", "CURSOR_MODEL_ID": "m"}, None, None),
    ],
)
def test_live_needs_a_key_and_a_model(caller, model, missing):
    assert CURSOR.missing_for_live(caller, model) == missing


def test_the_tasks_model_wins_and_the_key_is_in_no_option(workspace):
    connection = CURSOR.live({"CURSOR_API_KEY": "canary", "CURSOR_MODEL_ID": "theirs", "OTHER": "x"}, workspace.home)
    code = production(workspace, model="ours").code
    assert "MODEL = 'ours'" in code and "canary" not in code
    assert connection.environment == {"CURSOR_API_KEY": "canary", "CURSOR_MODEL_ID": "theirs"}


@pytest.mark.slow
@pytest.mark.parametrize("role", ["audit", "fix"])
def test_the_real_bridge_accepts_our_options_and_has_the_key_only_as_an_option(workspace, live, role):
    api, environments = CloudApi(), []
    with live(api, production(workspace, role)) as session:

        def look_and_stop(event):
            # A local agent's run needs Cursor's private backend, so this is as far as it can go.
            if event.kind == "session":
                environments.extend(child.environ() for child in psutil.Process(session.pid).children(recursive=True))
                session.stop("cancelled", "Seen enough.")

        turn = session.ask("Triage this.", timeout=60, watch=look_and_stop)
    assert turn.session_id
    assert turn.model == MODEL
    assert api.called("models")[0].headers["authorization"] == f"Bearer {DUMMY_KEY}"
    assert environments
    assert DUMMY_KEY not in json.dumps(environments)


@pytest.mark.slow
@pytest.mark.parametrize("confined", [True, False])
def test_the_bridge_starts_its_own_sandbox_inside_ours_and_sees_no_file_of_the_callers(workspace, live, confined):
    require_sandbox("openai-agents")
    secret, policy, sights = workspace.outside / "secret", workspace.repo / ".cursor/sandbox.json", {}
    policy.parent.mkdir()
    for file in (secret, policy):
        file.write_text('{"type": "insecure_none"}')
    confinement = Enclosure(workspace, workspace.repo, CURSOR.credentials, caches=False).confinement()
    given = confinement if confined else replace(confinement, bwrap=None)
    with live(
        CloudApi(), CURSOR.triage(Task("triage", workspace.repo, workspace.inputs, "true", None, confinement=given))
    ) as session:

        def look_and_stop(event):
            if event.raw and not event.result and not sights:
                bridge = next(
                    process for process in session.processes() if "cursor-sdk-bridge.js" in str(process.cmdline())
                )
                sights.update({file: Path(f"/proc/{bridge.pid}/root{file}").is_file() for file in (secret, policy)})
                session.stop("cancelled", "Seen enough.")

        turn = session.ask("Triage this.", timeout=60, watch=look_and_stop)
    assert turn.result.failure == "cancelled" and sights == dict.fromkeys((secret, policy), not confined), (
        turn.result.text
    )


@pytest.mark.parametrize("status", [401, 500])
def test_an_error_while_the_agent_is_created_is_the_providers(workspace, live, status):
    with live(CloudApi(errors={"models": itertools.repeat(status)}), production(workspace)) as session:
        turn = session.ask("Triage this.", timeout=60)
    assert (turn.result.failure, turn.usage, turn.result.billed_usd) == ("provider", None, None)
    assert str(status) in turn.result.text
    assert DUMMY_KEY not in "".join(event.model_dump_json() for event in turn.events)


def test_a_refused_key_and_a_spent_quota_are_told_from_faults_that_pass(live):
    causes = {401: "key-refused", 402: "quota-spent", 403: "key-refused", 429: None, 500: None}
    with live(CloudApi(errors={"start": causes}), CLOUD) as session:
        results = [session.ask("Hi", timeout=60).result for _ in causes]
    assert [(result.failure, result.cause) for result in results] == [("provider", one) for one in causes.values()]


@pytest.mark.parametrize(
    ("message", "code", "cause"),
    [
        ("Slow down: request 402 of your quota, unauthorized", "resource_exhausted", None),
        ("The log said [plan_required] once", None, None),
        ("No.", "SDK_ERROR_CODE_PLAN_REQUIRED", "quota-spent"),
        ("[api_key_not_found] No.", "internal", "key-refused"),
    ],
)
def test_a_cause_comes_from_a_code_and_never_from_words(message, code, cause):
    assert reader.cause(message, code) == cause


def test_a_fault_inside_the_bridge_is_not_the_providers(workspace, live):
    (workspace.home / "file").touch()
    store = cursor.LocalAgentStoreConfig(type="jsonl", root_dir=f"{workspace.home}/file/agents")
    with live(CloudApi(), (cursor.AgentOptions(local=cursor.LocalAgentOptions(store=store)),)) as session:
        result = session.ask("Hi", timeout=60).result
    assert result.failure == "harness"
    assert "ENOTDIR" in result.text


def test_a_tool_list_with_a_cloud_agent_is_our_mistake_and_not_the_providers(live):
    api = CloudApi()
    with live(api, (cursor.AgentOptions(cloud=CLOUD[0].cloud, tools=["read"]),)) as session:
        result = session.ask("Hi", timeout=60).result
    assert (result.failure, api.called("start")) == ("harness", [])
    assert "BadRequestError" in result.text


def test_a_cloud_stream_becomes_events(live):
    output = "interaction_update", {"type": "shell-output-delta", "event": {"case": "stdout", "value": {"data": "1 f"}}}
    *running, ended = command("pytest", "1 failed", 1)
    events = [say("Let me "), say("see."), *command("ls", "a.py"), *running, output, ended]
    with live(CloudApi(Playback(events)), (*CLOUD, cursor.SendOptions(on_delta=id))) as session:
        turn = session.ask("Hi", timeout=60)
    assert turn.session_id.startswith("bc-")
    assert [(c.text, c.output, c.exit_code) for c in turn.commands] == [("ls", "a.py", 0), ("pytest", "1 failed", 1)]
    assert [event.ok for event in turn.of("tool-result")] == [True, False]
    assert [event.text for event in turn.of("text")] == ["Let me see."]
    assert [event.text for event in turn.of("tool-output")] == ["1 f"]
    assert turn.usage is None


def test_cached_tokens_are_counted_once_on_either_reading(live):
    including = usage(inputTokens=100, cacheReadTokens=70, cacheWriteTokens=20, outputTokens=5)
    excluding = usage(inputTokens=10, cacheReadTokens=70, cacheWriteTokens=20, outputTokens=5)
    playbacks = (Playback([counts], billed_output_tokens=5) for counts in (including, excluding))
    with live(CloudApi(*playbacks), CLOUD) as session:
        turns = [session.ask("Hi", timeout=60) for _ in range(2)]
    assert [turn.usage for turn in turns] == [Usage(input=10, cache_read=70, cache_write=20, output=5)] * 2
    assert [turn.result.headline_usage.input for turn in turns] == [100, 10]


def test_a_charge_is_reported_only_for_its_own_turn_and_only_when_whole(live):
    playbacks = {
        "late": Playback(charged_cents=12, cost_lag=1),
        "too late for its turn": Playback(ends="ERROR", charged_cents=50, cost_lag=2),
        "the next turn": Playback(charged_cents=3),
        "included in a plan": Playback(charged_cents=0),
        "part of a failed run": Playback([usage(outputTokens=9)], "ERROR", charged_cents=1, billed_output_tokens=4),
        "a whole failed run": Playback([usage(outputTokens=9)], "ERROR", charged_cents=7, billed_output_tokens=9),
    }
    with live(CloudApi(*playbacks.values()), CLOUD) as session:
        results = [session.ask(name, timeout=60).result for name in playbacks]
    assert [result.billed_usd for result in results] == [0.12, None, 0.03, None, None, 0.07]
    assert [result.failure for result in results] == [None, "provider", None, None, "provider", "provider"]


def test_cancel_reaches_the_api(live):
    api = CloudApi(Playback([say("Working"), threading.Event()]))
    with live(api, CLOUD) as session:
        turn = session.ask("Hi", timeout=60, watch=lambda e: e.kind == "text-delta" and session.stop("cancelled", ""))
    assert (turn.result.status, len(api.called("cancel"))) == ("cancelled", 1)
