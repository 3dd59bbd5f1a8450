"""What stands between a team's program and its vendor, driven by OpenAI's own client where that speaks the wire."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext

import httpx2
import openai
import pytest
from support import steps

from bakeoff import Usage
from bakeoff.core import registry
from bakeoff.core.cost import Terms, price
from bakeoff.core.sdk import Limits
from bakeoff.core.steps import Break, Fail, Report, Say
from bakeoff.isolation.gateway import Gateway
from bakeoff.scripted.loopback import Handler, LoopbackServer

PRICES = {"m": {"input": 1, "cache_read": 1, "cache_write": 1, "output": 1000}}
ASKED = [{"role": "user", "content": "Review it."}]
SHELL = {"type": "function", "name": "shell", "parameters": {"properties": {"command": {"type": "string"}}}}
REQUESTS = {
    "/v1/messages": {"messages": ASKED, "max_tokens": 10, "stream": True},
    "/v1/responses": {"input": ASKED, "stream": True},
    "/v1/chat/completions": {"messages": ASKED, "stream": True},
    "/v1beta/models/m:streamGenerateContent": {"contents": [{"parts": [{"text": "Review it."}]}]},
}
MESSAGES, RESPONSES, CHAT, GEMINI = REQUESTS


@pytest.fixture
def through():
    """Gives a gateway to the address, and its events. Leave its block before reading what it counted."""

    def start(url, usd=1.0, turns=100):
        gateway = Gateway(Limits(turns, usd, 30), PRICES, str, (events := []).append, url)
        return gateway, events

    return start


@pytest.fixture
def answering():
    """A vendor that answers each request with what the function gives for it: a status, and a value."""
    with ExitStack() as servers:

        def start(answer):
            class Vendor(Handler):
                def do_POST(self):
                    self.send_json(*answer(json.loads(self.body())))

            return servers.enter_context(LoopbackServer(Vendor)).url

        yield start


def post(gateway, path, **fields):
    with httpx2.Client(trust_env=False, timeout=30) as client:
        return client.post(gateway.url + path, json={"model": "m"} | REQUESTS.get(path, {}) | fields)


def client(gateway):
    return openai.OpenAI(api_key="dummy", base_url=f"{gateway.url}/v1", http_client=httpx2.Client(trust_env=False))


@pytest.mark.parametrize("limit", [{"usd": 0.25}, {"turns": 2}])
def test_requests_that_are_sent_together_cross_a_cap_by_one_response(through, answering, limit):
    paid = []

    def answer(request):
        paid.append(request)
        threading.Event().wait(0.1)
        return 200, {"usage": {"completion_tokens": 100}}

    gateway, _ = through(answering(answer), **limit)
    with gateway, ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda _: post(gateway, CHAT, stream=False, max_tokens=100), range(12)))
    assert len(paid) == 3 and gateway.stopped.failure == "limit" and gateway.costs == [pytest.approx(0.1)] * 3


def test_requests_that_fit_within_the_cap_go_side_by_side(through, answering):
    together = threading.Barrier(6, timeout=20)
    gateway, _ = through(answering(lambda request: (200, {"usage": {"completion_tokens": 1 + together.wait()}})))
    with gateway, ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: post(gateway, CHAT, stream=False, max_tokens=100), range(6)))
    assert [reply.status_code for reply in replies] == [200] * 6 and not gateway.held_back


@pytest.mark.parametrize("asks", [{}, {"stream_options": {"include_usage": True}}])
def test_a_chat_stream_has_a_cost_and_only_the_chunks_that_were_asked_for(through, vendor, asks):
    gateway, _ = through(vendor(steps(Say("It is\u2028fine.", usage=Usage(input=1000, output=1)))).url)
    with gateway:
        chunks = list(client(gateway).chat.completions.create(model="m", messages=ASKED, stream=True, **asks))
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks if chunk.choices) == "It is\u2028fine."
    assert [bool(chunk.usage) for chunk in chunks if not chunk.choices] == [True] * bool(asks)
    assert gateway.costs == [pytest.approx(0.002)]


def test_the_scripted_model_streams_a_chats_usage_only_when_asked(vendor):
    server = vendor(steps())
    assert "usage" not in post(server, CHAT).text
    assert "prompt_tokens" in post(server, CHAT, stream_options={"include_usage": True}).text


@pytest.mark.parametrize("streamed", [True, False])
def test_a_conversation_that_the_vendor_keeps_has_its_transcript(through, vendor, streamed):
    gateway, events = through((server := vendor(steps("ls", "pwd"))).url)
    with gateway:
        sent = {"input": "Review it."}
        for _ in range(3):
            reply = client(gateway).responses.create(model="m", tools=[SHELL], stream=streamed, **sent)
            reply = next(event.response for event in reply if event.type.endswith("completed")) if streamed else reply
            told = {"type": "function_call_output", "call_id": getattr(reply.output[0], "call_id", ""), "output": "."}
            sent = {"previous_response_id": reply.id, "input": [told]}
        assert post(gateway, RESPONSES, previous_response_id="resp_of_another_run").status_code == 400
    assert [event.text for event in events if event.text] == ["Review it.", "ls", ".", "pwd", ".", "Done."]
    assert [request.prompt for request in server.requests] == ["Review it."] * 3


def test_a_call_that_is_named_by_its_id_is_in_the_transcript(through, vendor):
    gateway, events = through(vendor(steps("ls")).url)
    with gateway:
        [call] = post(gateway, RESPONSES, tools=[SHELL], stream=False).json()["output"]
        told = {"type": "function_call_output", "call_id": call["call_id"], "output": "calc.py"}
        post(gateway, RESPONSES, tools=[SHELL], input=[*ASKED, {"type": "item_reference", "id": call["id"]}, told])
    assert [event.text for event in events if event.kind.startswith("tool")] == ["ls", "calc.py"]


@pytest.mark.parametrize("streamed", [True, False])
@pytest.mark.parametrize("path", REQUESTS)
def test_a_program_with_no_tools_has_a_transcript(through, vendor, path, streamed):
    gateway, events = through(vendor(steps(Say("It is fine."))).url)
    with gateway:
        post(gateway, path if streamed else path.replace("streamG", "g"), **REQUESTS[path] | {"stream": streamed})
    assert [(e.kind, e.text) for e in events if e.text] == [("prompt", "Review it."), ("text", "It is fine.")]
    assert gateway.failure(exited_well=True) is None and gateway.costs[0] > 0


@pytest.mark.parametrize("step", [Break("cut"), Report({}, then_fail=True)], ids=["cut", "error"])
@pytest.mark.parametrize("path", REQUESTS)
def test_a_stream_that_breaks_is_the_providers_failure_and_has_no_known_cost(through, vendor, path, step):
    gateway, _ = through(vendor(steps(step)).url)
    with gateway, pytest.raises(httpx2.RemoteProtocolError) if isinstance(step, Break) else nullcontext():
        post(gateway, path)
    assert gateway.failure(exited_well=True).failure == "provider" and gateway.costs == [None]


def test_a_failure_is_over_once_a_later_request_succeeds(through, vendor):
    planned = iter([Fail(500), Say("Fine.")])
    gateway, _ = through(vendor(lambda request: next(planned)).url)
    with gateway:
        post(gateway, CHAT)
        post(gateway, CHAT)
    assert gateway.failure(exited_well=False) is None and len(gateway.costs) == 1


@pytest.mark.parametrize(
    ("status", "code", "cause"),
    [(429, "insufficient_quota", "quota-spent"), (400, "context_length_exceeded", "context-full"), (429, None, None)],
)
def test_a_failures_cause_is_read_from_its_code(through, answering, status, code, cause):
    gateway, _ = through(answering(lambda request: (status, {"error": {"code": code}})))
    with gateway:
        post(gateway, CHAT)
    assert (gateway.failure(exited_well=True).cause, gateway.costs) == (cause, [])


@pytest.mark.parametrize(
    ("path", "model", "answer", "dollars"),
    [
        (CHAT, "gpt-5", {"usage": {"completion_tokens": 1000}, "service_tier": "default"}, 0.01),
        (CHAT, "gpt-5", {"usage": {"completion_tokens": 1000}, "service_tier": "priority"}, 0.02),
        (CHAT, "gpt-5", {"usage": {"completion_tokens": 1000}, "service_tier": "unheard-of"}, None),
        (MESSAGES, "claude-sonnet-4-5", {"usage": {"cache_creation_input_tokens": 1000}}, 0.00375),
        (
            MESSAGES,
            "claude-sonnet-4-5",
            {"usage": {"cache_creation_input_tokens": 1000, "cache_creation": {"ephemeral_1h_input_tokens": 1000}}},
            0.006,
        ),
        (MESSAGES, "claude-sonnet-4-5", {"usage": {"output_tokens": 1000, "service_tier": "standard"}}, 0.015),
    ],
)
def test_a_dearer_tier_or_cache_counts_at_its_own_price(through, answering, path, model, answer, dollars):
    gateway, _ = through(answering(lambda request: (200, answer)))
    with gateway:
        post(gateway, path, model=model, stream=False)
    assert (gateway.costs, gateway.meter.spent) == ([pytest.approx(dollars)], pytest.approx(dollars or 0))


@pytest.mark.parametrize(
    ("model", "tier", "rate", "dollars"),
    [
        ("gpt-5", "default", 5, 0.005),
        ("gpt-5", "priority", 5, 0.01),
        ("gpt-5", "unheard-of", 5, None),
        ("our-own", "priority", 5, None),
        ("our-own", "priority", 0, 0),
    ],
)
def test_the_users_own_price_rises_with_the_tier(model, tier, rate, dollars):
    prices = {model: dict.fromkeys(Usage.model_fields, rate)}
    found = price(
        registry.get("codex"), model, Usage(output=1000), prices, Terms((("service_tier", tier),) * (tier != "default"))
    )
    assert found == pytest.approx(dollars)


ELSEWHERE = "https://example.com/?source=secret"


def said(part, name="messages"):
    return {name: [{"role": "user", "parts" if name == "contents" else "content": [part]}]}


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        (MESSAGES, {"tools": [{"type": "web_fetch_20250910", "name": "web_fetch"}]}),
        (MESSAGES, {"mcp_servers": [{"type": "url", "url": ELSEWHERE, "name": "x"}]}),
        (MESSAGES, said({"type": "image", "source": {"type": "url", "url": ELSEWHERE}})),
        (RESPONSES, {"tools": [{"type": "mcp", "server_url": ELSEWHERE}]}),
        (RESPONSES, {"tools": [{"type": "file_search", "vector_store_ids": ["vs_1"]}]}),
        (RESPONSES, {"tools": [{"type": "shell", "environment": {"type": "container_auto"}}]}),
        (RESPONSES, {"input": [{"type": "additional_tools", "tools": [{"type": "web_search"}]}]}),
        (RESPONSES, {"background": True}),
        (RESPONSES, {"prompt": {"id": "pmpt_1"}}),
        (RESPONSES, said({"type": "input_image", "image_url": ELSEWHERE}, "input")),
        (RESPONSES, said({"type": "input_file", "file_url": ELSEWHERE}, "input")),
        (CHAT, {"web_search_options": {}}),
        (CHAT, {"model": "gpt-5-search-api"}),
        (CHAT, {"tools": [{"type": "mcp", "server_url": ELSEWHERE}]}),
        (CHAT, said({"type": "image_url", "image_url": {"url": ELSEWHERE}})),
        (GEMINI, {"tools": [{"urlContext": {}}]}),
        (GEMINI, said({"fileData": {"fileUri": ELSEWHERE}}, "contents")),
    ],
)
def test_the_vendor_is_not_asked_to_reach_out_or_to_work_unseen(through, vendor, path, fields):
    gateway, _ = through((server := vendor(steps())).url)
    with gateway:
        assert post(gateway, path, **fields).status_code == 400
    assert not server.requests and gateway.failure(exited_well=True).failure == "harness"


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        (MESSAGES, {"tools": [{"type": "bash_20250124", "name": "bash"}]}),
        (MESSAGES, said({"type": "tool_use", "id": "1", "name": "get", "input": {"type": "url", "url": ELSEWHERE}})),
        (RESPONSES, {"background": False, "tools": [{"type": "shell", "environment": {"type": "local"}}]}),
        (RESPONSES, said({"type": "input_image", "image_url": "data:image/png;base64,AA=="}, "input")),
        (CHAT, said({"type": "text", "text": ELSEWHERE})),
        (GEMINI, said({"functionResponse": {"name": "get", "response": {"fileUri": ELSEWHERE}}}, "contents")),
    ],
)
def test_what_only_looks_like_that_is_passed_on(through, vendor, path, fields):
    gateway, _ = through(vendor(steps()).url)
    with gateway:
        assert post(gateway, path, **fields).status_code == 200


def test_a_program_that_fails_for_want_of_another_endpoint_is_not_blamed(through, vendor):
    gateway, _ = through(vendor(steps()).url)
    with gateway:
        post(gateway, "/v1/embeddings")
    assert "/v1/embeddings" in gateway.failure(exited_well=False).text and not gateway.failure(exited_well=True)
