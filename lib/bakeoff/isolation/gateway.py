"""Stands between a program and its model. It alone holds the key, and it counts what is spent."""

import json
import os
import re
import threading
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2

from bakeoff.core.cost import Prices, price
from bakeoff.core.events import BYTES_PER_TOKEN, Event, Failure, Result, Usage, cause_of
from bakeoff.core.masking import MASK, masking_relay
from bakeoff.core.sdk import Limits
from bakeoff.isolation import allowed_hosts
from bakeoff.isolation.meter import Meter
from bakeoff.isolation.no_route import join
from bakeoff.scripted import anthropic, chat, gemini, responses
from bakeoff.scripted.dialect import Dialect
from bakeoff.scripted.loopback import Handler, LoopbackServer
from bakeoff.scripted.reading import calls_in, usage_in
from bakeoff.scripted.server import dialects
from bakeoff.scripted.wire import Body, ToolOutput, Wire


@dataclass(frozen=True)
class Vendor:
    #: Its name in the price table.
    price_provider: str
    variable: str
    default: str
    #: By the variable that holds a key, the header that takes it, and how.
    keys: Mapping[str, tuple[str, str]]
    #: What its address holds already of the path that a client asks for.
    prefix: str = ""


_BEARER = ("authorization", "Bearer {}")
_OPENAI = Vendor(
    "openai",
    "OPENAI_BASE_URL",
    "https://api.openai.com/v1",
    {"OPENAI_API_KEY": _BEARER, "CODEX_API_KEY": _BEARER},
    "/v1",
)
VENDORS: dict[Wire, Vendor] = {
    anthropic: Vendor(
        "anthropic",
        "ANTHROPIC_BASE_URL",
        "https://api.anthropic.com",
        {"ANTHROPIC_API_KEY": ("x-api-key", "{}"), "ANTHROPIC_AUTH_TOKEN": _BEARER},
    ),
    responses: _OPENAI,
    chat: _OPENAI,
    gemini: Vendor(
        "google",
        "GOOGLE_GEMINI_BASE_URL",
        "https://generativelanguage.googleapis.com",
        {"GEMINI_API_KEY": ("x-goog-api-key", "{}")},
    ),
}
_NOT_PASSED_ON = {"host", "content-length", "connection", "authorization", "x-api-key", "x-goog-api-key", "api-key"}


class Gateway(LoopbackServer):
    """Only a request for a model's reply is passed on. With `scripted`, the address of our server, it goes there.

    It is the program's proxy too, and opens a tunnel only to an address that is `allowed`.
    """

    def __init__(
        self,
        limits: Limits,
        prices: Prices,
        hide: Callable[[str], str],
        emit: Callable[[Event], object],
        scripted: str,
        allowed: Collection[str] = (),
    ) -> None:
        super().__init__(_Handler)
        self.meter = Meter(_OPENAI, self, limits, prices)
        #: Why the run is to end, and how its last request failed, if it did.
        self.stopped: Result | None = None
        self.failed: Result | None = None
        #: One for each response. None where its usage or its price is not known.
        self.costs: list[float | None] = []
        self.allowed, self.refused = allowed, set[str]()
        self.lock, self.under_way = threading.RLock(), 0
        self._hide, self._emit, self._scripted = hide, emit, scripted
        self._stack, self._relays, self._told, self._began = (
            ExitStack(),
            dict[str, str](),
            set[object](),
            time.monotonic(),
        )

    def __enter__(self) -> Self:
        self.client = self._stack.enter_context(httpx2.Client(timeout=self.meter.limits.seconds, trust_env=False))
        return super().__enter__()

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        # A response that nobody waits for any more is paid for all the same.
        deadline = time.monotonic() + 5
        while self.under_way and time.monotonic() < deadline:
            time.sleep(0.02)
        with self.lock:
            self.costs += [None] * self.under_way
            self._emit = lambda event: None
        self._stack.close()

    def stop(self, failure: Failure, reason: str) -> None:
        self.stopped = self.stopped or Result(failure=failure, text=reason)

    def route(self, vendor: Vendor, path: str) -> tuple[str, dict[str, str], str] | None:
        """The address to post to, the header with the key, and the key. None if there is no key for this vendor."""
        name = next(filter(os.environ.get, vendor.keys), None)
        if not (name or self._scripted):
            return None
        base = self._scripted + vendor.prefix if self._scripted else os.environ.get(vendor.variable) or vendor.default
        if base not in self._relays:
            self._relays[base] = self._stack.enter_context(masking_relay(base, self._hide, bool(self._scripted)))
        relay, asked = urlsplit(self._relays[base]), urlsplit(path)
        query = [pair for pair in parse_qsl(f"{asked.query}&{relay.query}") if pair[0] != "key"]
        url = relay._replace(path=relay.path + asked.path.removeprefix(vendor.prefix), query=urlencode(query)).geturl()
        if self._scripted or not name:
            return url, {}, ""
        header, form = vendor.keys[name]
        return url, {header: form.format(os.environ[name])}, os.environ[name]

    def note_request(self, dialect: Dialect, body: Body) -> None:
        """The calls and results that are new in it. They are paired by id, or else by their order."""
        outputs = [entry for entry in body.history if isinstance(entry, ToolOutput)]
        by_id, prompt = {output.call_id: output for output in outputs}, dialect.turn(body)[0]
        if self._is_new(prompt) and body.tools:
            self._note(Event(kind="prompt", text=prompt))
        for number, call in enumerate(calls_in(body.fields)):
            output = by_id.get(call.call_id or "?") or next(iter(outputs[number:]), None)
            call.call_id = call.call_id or f"call-{number}"
            if output and self._is_new((call.call_id, call.text)):
                told = dialect.result(output)
                self._note(call)
                self._note(Event(kind="tool-result", call_id=call.call_id, text=told.text, exit_code=told.exit_code))

    def note_response(self, vendor: Vendor, model: str, sent: str, status: int, answer: str) -> None:
        if status >= 400:
            said = f"the model's provider answered {status}: {answer[:300]}"
            self.failed = Result(failure="provider", cause=cause_of(status), text=said)
            return
        self.failed, self.meter.sdk, usage = None, vendor, usage_in(answer)
        self.costs.append(price(vendor, model, usage, self.meter.prices) if usage else None)
        self.meter.unpriced += 0 if usage else len(sent + answer) // BYTES_PER_TOKEN
        self._note(event := Event(kind="usage", usage=usage or Usage(), model=model))
        self.meter(event)

    def _is_new(self, key: object) -> bool:
        new = key not in self._told
        self._told.add(key)
        return new

    def _note(self, event: Event) -> None:
        event.time = round(time.monotonic() - self._began, 4)
        self._emit(event)


class _Handler(Handler):
    server: Gateway

    def _refuse(self, status: int = 404, why: str = "A program in a sweep reaches only its model.") -> None:
        if not self.path.startswith("/"):
            self.server.refused.add(urlsplit(self.path).netloc or self.path)
        # On this status a client that tried a WebSocket goes straight on to plain HTTP.
        self.send_json(426 if self.headers.get("upgrade") else status, {"error": {"message": why}})

    do_GET = do_HEAD = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _refuse

    def do_CONNECT(self) -> None:
        if (address := self.path.lower()) not in self.server.allowed:
            return self._refuse()
        try:
            host = allowed_hosts.connect(address)
        except OSError as error:
            # The agent would fail for want of it, and that would pass for its own failure.
            self.server.stop("harness", f"the allowed host {address} can't be reached: {error}")
            return self._refuse(502, "The run has been stopped.")
        with host, suppress(OSError):
            self.begin(200, {})
            join(self.connection, host)

    def do_POST(self) -> None:
        gateway, sent, path = self.server, self.body(), self.path.partition("?")[0]
        spoken = [dialect for dialect in dialects() if path.endswith(dialect.wire.PATH) and dialect.wire in VENDORS]
        if not (
            spoken and re.fullmatch(r"(/v1\w*)?(/models/[\w.-]+:\w+|/messages|/responses|/chat/completions)", path)
        ):
            return self._refuse()
        vendor = VENDORS[spoken[0].wire]
        try:
            body = spoken[0].wire.read(json.loads(sent), path)
            model = str(body.fields["model"])
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return self._refuse(400, f"This request can't be read: {error!r}")
        with gateway.lock:
            gateway.note_request(next(dialect for dialect in spoken if dialect.recognises(body)), body)
            if not (route := gateway.route(vendor, self.path)):
                gateway.stop("harness", f"the program asks for a model that needs {' or '.join(vendor.keys)}")
            if gateway.stopped or not route:
                return self._refuse(400, "The run has been stopped.")
            gateway.under_way += 1
        status, answer = 502, bytearray()
        try:
            status = self._pass_on(sent, answer, *route)
        finally:
            with gateway.lock:
                gateway.under_way -= 1
                gateway.note_response(vendor, model, sent, status, answer.decode(errors="replace"))

    def _pass_on(self, sent: str, answer: bytearray, url: str, login: dict[str, str], key: str) -> int:
        """Gives the status. The response is read to its end even if the program hangs up."""
        headers = {name: value for name, value in self.headers.items() if name.lower() not in _NOT_PASSED_ON} | login
        status = 502
        with suppress(httpx2.HTTPError), self.server.client.stream("POST", url, content=sent, headers=headers) as reply:
            status, passed = reply.status_code, ("content-type", "retry-after")
            with suppress(OSError):
                self.begin(status, {name: reply.headers[name] for name in passed if name in reply.headers})
            # An error may quote the key, so it is read whole.
            parts = (
                reply.iter_bytes() if status < 400 else [reply.read().replace((key or MASK).encode(), MASK.encode())]
            )
            for part in parts:
                answer += part
                with suppress(OSError):
                    self.wfile.write(part)
        return status
