"""The scripted model's server. It is also the run's proxy, which refuses and records every other destination."""

import json
import threading
import time
from collections.abc import Mapping
from functools import cache, partial
from typing import Literal
from urllib.parse import urlsplit

from bakeoff.core import registry
from bakeoff.core.events import BYTES_PER_TOKEN, Usage
from bakeoff.core.steps import Break, Fail, Messages, Model, Report, Request, Say, Step
from bakeoff.scripted import anthropic, chat, clouds, gemini, responses
from bakeoff.scripted.dialect import Dialect, NotOffered
from bakeoff.scripted.loopback import Handler, LoopbackServer
from bakeoff.scripted.plain import Plain
from bakeoff.scripted.wire import DONE, HALF_WAY, Body, Json, ModelMessage, Reply, Text, Wire


@cache
def dialects() -> list[Dialect]:
    """In the order in which they are tried."""
    plain = [Plain(anthropic), Plain(responses), Plain(chat), Plain(gemini)]
    return [*(module.DIALECT for module in registry.modules("dialect")), *plain]


class ScriptedServer(LoopbackServer):
    def __init__(self, model: Model, usage: Literal["estimated", "zeros", "absent"] = "estimated") -> None:
        super().__init__(_Handler)
        self.model = model
        #: The token counts in each reply. Some gateways send zeros, or none.
        self.usage = usage
        self.dialects = dialects()
        self.requests: list[Request] = []
        #: Hosts that the SDK or a command tried to reach through the proxy.
        self.refused: list[str] = []
        #: Paths that were posted to, and are no model's.
        self.not_found: list[str] = []
        self.kept = responses.Kept()
        self._lock = threading.Lock()
        self._cached_tokens = 0

    def answer(
        self, dialect: Dialect, body: Body, text: str, path: str = "", headers: Mapping[str, str] | None = None
    ) -> tuple[Step, list[Json]]:
        report_tool, report_schema = dialect.report_route(body)
        request = Request(
            body.fields["model"],
            *dialect.turn(body),
            tools=dialect.tools(body),
            body=text,
            system_bytes=len(body.system.encode()),
            tool_bytes=body.tool_bytes,
            side=dialect.side_reply(body) is not None,
            path=path,
            offers=partial(dialect.offers, body),
            report_schema=report_schema,
            report_tool=report_tool,
            last_call=next(
                (e.calls[-1] for e in reversed(body.history) if isinstance(e, ModelMessage) and e.calls), None
            ),
            headers=dict(headers or {}),
        )
        with self._lock:
            request.time = time.monotonic()
            step = self.decide(request, dialect, body)
            frames: list[Json] = []
            if not isinstance(step, Fail):
                estimate = self._estimate(dialect.wire, request, step)
                usage = {"estimated": estimate, "zeros": Usage(), "absent": None}[self.usage]
                try:
                    parts = list(dialect.parts(step, body))
                except NotOffered as tool:
                    step = Say(f"I was not offered a tool for that: {tool}.")
                    parts = [Text(step.text)]
                then_fail = isinstance(step, Report) and step.then_fail
                frames = list(dialect.wire.frames(Reply(parts, usage, then_fail, dialect.terse), body))
                if not (isinstance(step, Break) or then_fail):
                    request.usage = usage
            request.step = step
            self.kept.keep(body.fields, frames)
            self.requests.append(request)
            return step, frames

    def decide(self, request: Request, dialect: Dialect, body: Body) -> Step:
        return dialect.side_reply(body) or self.model(request)

    def _estimate(self, wire: Wire, request: Request, step: Step) -> Usage:
        """From the real request's size, taking what the previous request held as cached."""
        if isinstance(step, Say | Messages) and step.usage:
            return step.usage
        tokens = len(request.body.encode()) // BYTES_PER_TOKEN
        cached = 0
        if not request.side:
            cached, self._cached_tokens = min(self._cached_tokens, tokens - 1), tokens
        written = (tokens - cached - 1) if wire.COUNTS_CACHE_WRITES else 0
        output = len(step.text if isinstance(step, Say) else repr(step)) // BYTES_PER_TOKEN + 1
        return Usage(input=tokens - cached - written, cache_read=cached, cache_write=written, output=output)


class _Handler(Handler):
    server: ScriptedServer

    def _refuse(self) -> None:
        if not self.path.startswith("/"):
            self.server.refused.append(urlsplit(self.path).netloc or self.path)
        self.send_json(404 if self.path.startswith("/") else 403, {"error": "This run is offline."})

    def do_GET(self) -> None:
        if self.path.startswith("/") and self.headers.get("upgrade"):
            # On this status a client that tried a WebSocket first goes straight on to plain HTTP.
            self.protocol_version = "HTTP/1.1"
            return self.send_json(426, {"error": "The scripted model has no WebSocket."}, {"connection": "close"})
        self._refuse()

    do_CONNECT = do_HEAD = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _refuse

    def do_POST(self) -> None:
        text, path = self.body(), self.path.partition("?")[0]
        if not path.startswith("/"):
            return self._refuse()
        # Like a gateway, it answers under any prefix.
        if path.endswith("/v1/messages/count_tokens"):
            return self.send_json(200, {"input_tokens": len(text) // BYTES_PER_TOKEN})
        usual = anthropic.PATH if clouds.fields_in(path) else path
        spoken = [dialect for dialect in self.server.dialects if usual.endswith(dialect.wire.PATH)]
        if not spoken:
            self.server.not_found.append(self.path)
            return self._refuse()
        wire = spoken[0].wire
        try:
            fields = self.server.kept.whole(sent := json.loads(text))
            body, text = (
                wire.read(fields | clouds.fields_in(path), path),
                text if fields == sent else json.dumps(fields),
            )
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return self.send_json(400, {"error": {"message": f"The scripted model can't read this request: {error!r}"}})
        headers = {name.lower(): value for name, value in self.headers.items()}
        step, frames = self.server.answer(next(d for d in spoken if d.recognises(body)), body, text, self.path, headers)
        if isinstance(step, Fail):
            return self.send_json(
                step.status, wire.error(step.status), {"retry-after": "1"} if step.status == 429 else {}
            )
        if not (body.streamed or isinstance(step, Break)):
            self._pause(step)
            return self.send_json(500 if frames[0] == wire.error(500) else 200, frames[0])
        # After a broken stream an SDK may ask again without streaming, and that reply has to break too.
        self._stream(step, frames if body.streamed else [HALF_WAY])

    def _stream(self, step: Step, frames: list[Json]) -> None:
        # Chunked, so that a cut is a broken stream and not a short one.
        self.protocol_version = "HTTP/1.1"
        bedrock = self.path.endswith(clouds.BEDROCK_STREAM)
        kind = "application/vnd.amazon.eventstream" if bedrock else "text/event-stream"
        self.begin(200, {"content-type": kind, "transfer-encoding": "chunked", "connection": "close"})
        for frame in frames:
            if frame is DONE:
                self.chunk(b"data: [DONE]\n\n")
            elif frame is not HALF_WAY:
                name = f"event: {frame['type']}\n" if "type" in frame else ""
                self.chunk(clouds.bedrock_event(frame) if bedrock else f"{name}data: {json.dumps(frame)}\n\n".encode())
            elif isinstance(step, Break):
                while step.how != "cut" and not self.server.closed.wait(0.1):
                    if step.how == "drip":
                        self.chunk(b": still here\n\n")
                return
            else:
                self._pause(step)
        self.chunk(b"")

    def _pause(self, step: Step) -> None:
        while isinstance(step, Say) and step.pause and not (step.pause.wait(0.05) or self.server.closed.is_set()):
            pass
