"""Live mode through a team's own gateway, which a loopback server plays."""

import re
import subprocess
import sys

import pytest
from support import environment, everything_in, printed, require_sandbox, steps

from bakeoff import Workbook
from bakeoff.core import contender, task
from bakeoff.core.events import BYTES_PER_TOKEN, Usage
from bakeoff.core.sdk import Task
from bakeoff.core.steps import Fail, Shell
from bakeoff.isolation.session import Session
from bakeoff.isolation.workspace import Workspace
from bakeoff.scripted import anthropic, responses
from bakeoff.scripted.server import ScriptedServer

TOKEN = "gateway-token-0123456789"


@pytest.fixture
def triage(project, results):
    def run(name, **options):
        require_sandbox(contender.get(name).sdk.name)
        own = {"repo": project.repo, "log": project.log, "test_command": project.test_command, "verify": False}
        return Workbook(name, live=True, out=results.path).triage(**own, **options).records[0]

    return run


def at(dollars):
    return {"team-model": dict.fromkeys(Usage.model_fields, dollars)}


@pytest.mark.slow
def test_a_bearer_token_reaches_the_gateway_and_not_the_commands(vendor, project, results, triage, monkeypatch):
    server = vendor(
        steps("(env; cat /proc/*/environ) | tr '\\0' '\\n' | grep -e ^PATH= -e gateway- | sort -u", project.report())
    )
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", TOKEN)
    record = triage("claude")
    assert record.status == "accepted" and "PATH=" in printed(results, record)
    assert {request.headers["authorization"] for request in server.requests} == {f"Bearer {TOKEN}"}
    assert TOKEN not in everything_in(results.path) + "".join(request.body for request in server.requests)


@pytest.mark.thorough
def test_an_azure_url_keeps_its_query_in_a_triage_a_probe_and_the_starter(
    vendor, project, results, triage, monkeypatch, scratch
):
    server = vendor(steps(project.report()))
    url = f"{server.url}/openai/v1?api-version=2025-04-01-preview"
    monkeypatch.setenv("OPENAI_BASE_URL", url)

    def paths():
        seen, server.requests = {request.path for request in server.requests}, []
        return seen

    wanted = {"/openai/v1/responses?api-version=2025-04-01-preview"}
    assert triage("codex").status == "accepted" and paths() == wanted
    given = [f"--repo={project.repo}", f"--log={project.log}", "--test-command=true"]
    variables = environment(scratch, **server.variables | {"OPENAI_BASE_URL": url})
    subprocess.run([sys.executable, require_sandbox("codex").starter, *given], env=variables, check=True)
    assert paths() == wanted
    server.model = steps()
    Workbook("codex", live=True, out=results.path).probe("sessions.fork")
    assert paths() == wanted and not server.not_found


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("prices", "status", "known"), [(at(0.001), "accepted", True), (None, "limit", False), (at(99), "limit", True)]
)
def test_the_cap_goes_by_the_real_price_and_not_by_the_sdks_guess(vendor, project, triage, prices, status, known):
    vendor(steps("ls", "ls", project.report()))
    record = triage("claude:team-model", max_usd=0.001, prices=prices)
    assert (record.status, record.cost_usd is not None) == (status, known)
    assert status == "limit" or record.sdk_cost_usd > 0.001


@pytest.mark.slow
@pytest.mark.parametrize(("name", "usage"), [("claude", "estimated"), ("codex", "absent")])
def test_a_price_of_zero_is_a_known_cost(vendor, project, triage, name, usage):
    vendor(steps(project.report())).usage = usage
    record = triage(f"{name}:team-model", prices=at(0))
    assert (record.status, record.cost_usd, record.cost_source) == ("accepted", 0, "price-table")


@pytest.mark.thorough
@pytest.mark.parametrize("usage", ["zeros", "absent"])
def test_without_usage_the_turn_limit_holds_and_the_cost_is_unknown(real_sdk, vendor, triage, usage):
    server = vendor(lambda request: Shell("sleep 0.1"))
    server.usage = usage
    record = triage(real_sdk.name, max_turns=3, timeout=30)
    assert record.status == "limit" and "seconds" not in record.detail and 3 <= len(server.requests) <= 6
    assert record.cost_usd is None and record.usage is None and "no usage was reported" in " ".join(record.notes)


@pytest.mark.thorough
@pytest.mark.parametrize("usage", ["estimated", "absent"])
def test_a_run_that_cannot_be_priced_is_held_to_a_token_cap(real_sdk, vendor, triage, usage):
    server = vendor(lambda request: Shell("seq 1500; sleep 0.2"))
    server.usage = usage
    record = triage(f"{real_sdk.name}:team-model", max_usd=0.1)
    assert (record.status, record.cost_usd, record.max_tokens) == ("limit", None, 50_000)
    assert "50,000 tokens" in record.gates[0].detail and "50,000 tokens" in " ".join(record.notes)
    sent = [len(request.body) // BYTES_PER_TOKEN for request in server.requests]
    print("MEASURED", real_sdk.name, usage, sum(sent), sent)
    # The response that crosses the cap, the one that shows it if there is no usage, and one that is under way.
    assert sum(sent[:-3]) < 50_000 * 1.5 and sum(sent) > 50_000 / 1.5


_PASSING = "Try again in 402 ms, or ask for more quota on the page quotaincrease."
_OF_OPENAI = [
    (401, {"code": "invalid_api_key"}, "key-refused"),
    (402, {}, "quota-spent"),
    (403, {}, "key-refused"),
    (429, {"code": "429", "message": _PASSING}, None),
    (429, {"type": "insufficient_quota", "code": "insufficient_quota"}, "quota-spent"),
    (400, {"code": "context_length_exceeded"}, "context-full"),
]
_OF_ANTHROPIC = [
    (401, {"type": "authentication_error"}, "key-refused"),
    (402, {"type": "billing_error"}, "quota-spent"),
    (403, {"type": "permission_error"}, "key-refused"),
    (429, {"type": "rate_limit_error", "message": _PASSING}, None),
    (400, {"message": "Your credit balance is too low to access the Anthropic API."}, "quota-spent"),
    (400, {"message": "prompt is too long: 250000 tokens > 200000 maximum"}, "context-full"),
]


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "wire", "errors"),
    [("claude", anthropic, _OF_ANTHROPIC), ("codex", responses, _OF_OPENAI), ("openai-agents", responses, _OF_OPENAI)],
)
def test_each_sdk_says_which_of_a_providers_errors_will_last(name, wire, errors, monkeypatch):
    sdk, causes = require_sandbox(name), []
    with Workspace() as workspace, ScriptedServer(steps()) as server:
        recipe = sdk.triage(Task("audit", workspace.repo, workspace.inputs, "", task.schema("audit-schema")))
        for status, fields, _ in errors:
            body = {"type": "error", "error": {"type": "invalid_request_error", "message": "No."} | fields}
            monkeypatch.setattr(wire, "error", lambda _, body=body: body)
            server.model = lambda request, status=status: Fail(status)
            with Session.of(sdk, recipe, workspace, server.url) as session:
                result = session.ask("Go on.", timeout=120).result
            causes.append((result.failure, result.cause))
    assert causes == [("provider", cause) for *_, cause in errors]


@pytest.mark.slow
def test_a_clouds_credentials_go_to_the_sdk_and_not_to_the_tests(vendor, project, results, triage, monkeypatch):
    server = vendor()
    cloud = {
        "CLAUDE_CODE_USE_FOUNDRY": "1",
        "ANTHROPIC_FOUNDRY_BASE_URL": server.url,
        "ANTHROPIC_FOUNDRY_API_KEY": TOKEN,
        "AZURE_CLIENT_SECRET": "cloud-secret-5521",
        "SHOP": "control",
    }
    for name, value in cloud.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    server.model = steps("(env; cat /proc/*/environ) | tr '\\0' '\\n' | grep -o -e ^SHOP -e ^AZURE_CL -e FOUNDRY_API")
    record = triage("claude", env=list(cloud))
    assert TOKEN in server.requests[0].headers.values()
    assert set(printed(results, record).split()) == {"SHOP"}


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["claude", "codex", "openai-agents"])
def test_the_effort_is_set_recorded_and_can_be_named(vendor, project, triage, name, monkeypatch):
    monkeypatch.setattr(contender, "NAMED", {})
    require_sandbox(name)
    contender.contender("deep", name, effort="High")
    for who, effort in ((name, "medium"), ("deep", "high")):
        server = vendor(steps(project.report()))
        assert triage(who).effort == effort
        assert re.search(f'"effort": ?"{effort}"', server.requests[-1].body)
