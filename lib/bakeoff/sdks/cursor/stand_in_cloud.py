"""A stand-in for Cursor's documented Cloud Agents REST API, for the real client and the real bridge to talk to.

It runs nothing: it plays back the streams that it is given. So it can show what the client and the bridge do with a
reply, and never what Cursor's service would reply. Every route that is not in the public API gets a 404.
"""

import json
import re
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from bakeoff.core.sdk import DUMMY_KEY
from bakeoff.scripted.loopback import Handler, LoopbackServer

Json = dict[str, Any]
#: A server-sent event's name and data.
Sent = tuple[str, Json]

MODEL = "stand-in"
#: In place of an event: drop the connection, once.
CUT: Sent = ("cut", {})
_WHEN = "2026-01-01T00:00:00.000Z"
_DATES = {"createdAt": _WHEN, "updatedAt": _WHEN}
_ERROR_CODES = {
    401: "unauthorized",
    402: "usage_limit_exceeded",
    403: "role_forbidden",
    404: "not_found",
    429: "rate_limit_exceeded",
}
_ROUTES = {
    "models": "GET /v1/models",
    "start": "POST /v1/agents(?:/(?P<agent>[^/]+)/runs)?",
    "agent": "GET /v1/agents/(?P<agent>[^/]+)",
    "usage": "GET /v1/agents/(?P<agent>[^/]+)/usage",
    "run": "GET /v1/agents/(?P<agent>[^/]+)/runs/(?P<run>[^/]+)",
    "stream": "GET /v1/agents/(?P<agent>[^/]+)/runs/(?P<run>[^/]+)/stream",
    "cancel": "POST /v1/agents/(?P<agent>[^/]+)/runs/(?P<run>[^/]+)/cancel",
}


def say(text: str) -> Sent:
    return "assistant", {"text": text}


def command(text: str, output: str, exit_code: int = 0) -> list[Sent]:
    """A shell call that ran in the cloud. As in published captures, it is first announced without its arguments."""
    call = {"callId": f"tool_{uuid4()}", "name": "run_terminal_cmd", "status": "running"}
    full = call | {"args": {"command": text}}
    shown = {"command": text, "interleavedOutput": output}
    result = {"failure": shown | {"exitCode": exit_code}} if exit_code else {"success": shown}
    return [("tool_call", data) for data in (call, full, full, full | {"status": "completed", "result": result})]


@dataclass
class Playback:
    """One run. Among its events, a `threading.Event` holds the stream until it is set or the run is cancelled."""

    events: list[Sent | threading.Event] = field(default_factory=lambda: [say("Done.")])
    ends: str = "FINISHED"
    charged_cents: float = 0.0
    #: How many times the usage is read before it includes this run's cost.
    cost_lag: int = 0
    billed_output_tokens: int = 0
    status: str = field(default="RUNNING", init=False)


@dataclass(frozen=True)
class Call:
    route: str
    status: int
    body: str
    headers: Mapping[str, str]


class CloudApi(LoopbackServer):
    def __init__(self, *playbacks: Playback, errors: Mapping[str, Iterable[int]] | None = None) -> None:
        """`errors` gives, by route, the HTTP statuses with which its first calls are answered."""
        super().__init__(_Handler)
        self.playbacks = iter(playbacks)
        self.errors = {route: iter(statuses) for route, statuses in (errors or {}).items()}
        self.agents: dict[str, dict[str, Playback]] = {}
        self.calls: list[Call] = []

    @property
    def variables(self) -> dict[str, str]:
        """What a user would set to send a live run here."""
        return {"CURSOR_API_KEY": DUMMY_KEY, "CURSOR_MODEL_ID": MODEL, "CURSOR_BACKEND_URL": self.url}

    def called(self, route: str) -> list[Call]:
        return [call for call in self.calls if call.route == route]

    def answer(self, route: str, agent_id: str, run_id: str, body: str) -> Json:
        match route:
            case "start":
                agent_id = agent_id or json.loads(body).get("agentId") or f"bc-{uuid4()}"
                run_id = f"run-{uuid4()}"
                self.agents.setdefault(agent_id, {})[run_id] = next(self.playbacks, None) or Playback()
                return {"agent": self._agent(agent_id), "run": self._run(agent_id, run_id)}
            case "agent":
                return self._agent(agent_id)
            case "run":
                return self._run(agent_id, run_id)
            case "cancel":
                self.agents[agent_id][run_id].status = "CANCELLED"
                return {"id": run_id}
            case "usage":
                return self._usage(self.agents[agent_id])
        return {"items": [{"id": MODEL, "displayName": MODEL}]}

    def _agent(self, agent_id: str) -> Json:
        latest = list(self.agents[agent_id])[-1]
        return {"id": agent_id, "status": "ACTIVE", "url": self.url, "latestRunId": latest, **_DATES}

    def _run(self, agent_id: str, run_id: str) -> Json:
        return {"id": run_id, "agentId": agent_id, "status": self.agents[agent_id][run_id].status, **_DATES}

    def _usage(self, runs: Mapping[str, Playback]) -> Json:
        entries = []
        for run_id, playback in runs.items():
            cost = {"cost": dict.fromkeys(("rawCostCents", "chargedCents"), playback.charged_cents)}
            entry = {"id": run_id, "usage": _tokens(playback.billed_output_tokens)}
            entries.append(entry if playback.cost_lag > 0 else entry | cost)
            playback.cost_lag -= 1
        return {"totalUsage": _tokens(sum(run.billed_output_tokens for run in runs.values())), "runs": entries}


def _tokens(output: int) -> Json:
    return {
        "inputTokens": 0,
        "cacheReadTokens": 0,
        "cacheWriteTokens": 0,
        "outputTokens": output,
        "totalTokens": output,
    }


class _Handler(Handler):
    server: CloudApi

    def do_GET(self) -> None:
        api, body, line = self.server, self.body(), f"{self.command} {self.path.partition('?')[0]}"
        matches = ((name, found) for name, pattern in _ROUTES.items() if (found := re.fullmatch(pattern, line)))
        route, found = next(matches, (line, None))
        ids = found.groupdict("") if found else {}
        agent_id, run_id = ids.get("agent", ""), ids.get("run", "")
        missing = not found or (agent_id and agent_id not in api.agents)
        status = 404 if missing else next(api.errors.get(route, iter(())), 200)
        api.calls.append(Call(route, status, body, {name.lower(): value for name, value in self.headers.items()}))
        if status != 200:
            error = {"code": _ERROR_CODES.get(status, "internal_error"), "message": f"Scripted {status}"}
            self.send_json(status, {"error": error}, {"retry-after": "1"} if status == 429 else {})
        elif route == "stream":
            self._stream(run_id, api.agents[agent_id][run_id])
        else:
            self.send_json(200, api.answer(route, agent_id, run_id, body))

    do_POST = do_GET

    def _stream(self, run_id: str, playback: Playback) -> None:
        # Chunked, so that a cut is a broken stream and not a short one.
        self.protocol_version = "HTTP/1.1"
        self.begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked", "connection": "close"})
        self._event(None, "status", {"runId": run_id, "status": playback.status})
        seen = int(self.headers.get("last-event-id", "0-0").partition("-")[0])
        for number, event in enumerate(playback.events[seen:], seen + 1):
            if playback.status == "CANCELLED":
                break
            if isinstance(event, threading.Event):
                while not (event.wait(0.02) or playback.status == "CANCELLED" or self.server.closed.is_set()):
                    pass
            elif event is CUT:
                playback.events[number - 1] = ("heartbeat", {})
                return
            else:
                self._event(number, *event)
        if playback.status == "RUNNING":
            playback.status = playback.ends
        said = (event[1]["text"] for event in playback.events if isinstance(event, tuple) and event[0] == "assistant")
        ending = {"runId": run_id, "status": playback.status}
        self._event(None, "status", ending)
        self._event(len(playback.events) + 1, "result", ending | {"text": "".join(said)})
        self._event(len(playback.events) + 2, "done", {})
        self.wfile.write(b"0\r\n\r\n")

    def _event(self, number: int | None, name: str, data: Json) -> None:
        block = ((f"id: {number}-0\n" if number else "") + f"event: {name}\ndata: {json.dumps(data)}\n\n").encode()
        self.wfile.write(b"%x\r\n%b\r\n" % (len(block), block))
