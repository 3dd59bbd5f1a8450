"""The scripted model's server. It is also the run's proxy, which refuses and records every other destination."""

import json
import threading
import time
from urllib.parse import urlsplit

from bakeoff.core.events import BYTES_PER_TOKEN, Usage
from bakeoff.core.steps import Break, Fail, Model, NotOffered, Report, Request, Say, Step
from bakeoff.scripted import anthropic, responses
from bakeoff.scripted.loopback import Handler, LoopbackServer
from bakeoff.scripted.wire import HALF_WAY, Frame, Wire
from bakeoff.sdks.cursor import stand_in_wire as cursor_wire

WIRES: list[Wire] = [anthropic, responses, cursor_wire]


class ScriptedServer(LoopbackServer):
    def __init__(self, model: Model) -> None:
        super().__init__(_Handler)
        self.model = model
        self.requests: list[Request] = []
        #: Hosts that the SDK or a command tried to reach through the proxy.
        self.refused: list[str] = []
        self._lock = threading.Lock()
        self._cached_tokens = 0

    def answer(self, wire: Wire, request: Request) -> tuple[Step, list[Frame]]:
        with self._lock:
            request.time = time.monotonic()
            step = wire.side_reply(request) if request.side else self.model(request)
            frames: list[Frame] = []
            if not isinstance(step, Fail):
                usage = self._estimate(wire, request, step)
                try:
                    frames = list(wire.frames(Say("Let me see.") if isinstance(step, Break) else step, request, usage))
                except NotOffered as tool:
                    step = Say(f"I was not offered a tool for that: {tool}.")
                    frames = list(wire.frames(step, request, usage))
                if not (isinstance(step, Break) or (isinstance(step, Report) and step.then_fail)):
                    request.usage = usage
            request.step = step
            self.requests.append(request)
            return step, frames

    def _estimate(self, wire: Wire, request: Request, step: Step) -> Usage:
        """From the real request's size, taking what the previous request held as cached."""
        if isinstance(step, Say) and step.usage:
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

    do_CONNECT = do_GET = do_HEAD = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _refuse

    def do_POST(self) -> None:
        body, path = self.body(), self.path.partition("?")[0]
        if path == "/v1/messages/count_tokens":
            return self.send_json(200, {"input_tokens": len(body) // BYTES_PER_TOKEN})
        wire = next((wire for wire in WIRES if path == wire.PATH), None)
        if wire is None:
            return self._refuse()
        step, frames = self.server.answer(wire, wire.read(body))
        if isinstance(step, Fail):
            return self.send_json(
                step.status, wire.error(step.status), {"retry-after": "1"} if step.status == 429 else {}
            )
        if len(frames) == 1 and not isinstance(step, Break):
            return self.send_json(200, frames[0])
        # After a broken stream an SDK may ask again without streaming, and that reply has to break too.
        self._stream(step, [HALF_WAY] if len(frames) == 1 else frames)

    def _stream(self, step: Step, frames: list[Frame]) -> None:
        # Chunked, so that a cut is a broken stream and not a short one.
        self.protocol_version = "HTTP/1.1"
        self.begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked", "connection": "close"})
        for frame in frames:
            if frame is not HALF_WAY:
                self._chunk(f"event: {frame['type']}\ndata: {json.dumps(frame)}\n\n")
            elif isinstance(step, Break):
                while step.how != "cut" and not self.server.closed.wait(0.1):
                    if step.how == "drip":
                        self._chunk(": still here\n\n")
                return
            elif isinstance(step, Say) and step.pause:
                while not (step.pause.wait(0.05) or self.server.closed.is_set()):
                    pass
        self._chunk("")

    def _chunk(self, text: str) -> None:
        data = text.encode()
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
