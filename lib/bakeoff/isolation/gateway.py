"""Stands between a program and its model. It alone holds the key, and it counts what is spent."""

import json
import os
import re
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2

from bakeoff.core.cost import TOKENS_PER_USD, Prices, price
from bakeoff.core.events import BYTES_PER_TOKEN, Event, Failure, Result, Usage, cause_of
from bakeoff.core.masking import MASK, masking_relay
from bakeoff.core.sdk import Limits
from bakeoff.isolation.allowed_hosts import Tunneller, Tunnels
from bakeoff.isolation.meter import Meter
from bakeoff.isolation.overheard import Transcript, is_aside
from bakeoff.isolation.vendors import VENDORS, Vendor, work_at_the_vendor
from bakeoff.scripted import chat, responses
from bakeoff.scripted.dialect import Dialect
from bakeoff.scripted.reading import Answer, most_output, terms_in
from bakeoff.scripted.server import dialects
from bakeoff.scripted.wire import Body, Json, size

_NOT_PASSED_ON = {"host", "content-length", "connection", "authorization", "x-api-key", "x-goog-api-key", "api-key"}
_FOR_A_REPLY = re.compile(r"(/v1\w*)?(/models/[\w.-]+:\w+|/messages|/responses|/chat/completions)")


@dataclass(eq=False)
class Exchange:
    dialect: Dialect
    #: With what the vendor keeps of the conversation.
    body: Body
    began: float = field(default_factory=time.monotonic)
    #: When the program was last given a part of the answer.
    told: float = field(default_factory=time.monotonic)
    status: int | None = None
    answer: bytearray = field(default_factory=bytearray)
    whole: bool = False

    @property
    def vendor(self) -> Vendor:
        return VENDORS[self.dialect.wire]

    @property
    def model(self) -> str:
        return str(self.body.fields["model"])


class Gateway(Tunnels):
    """Only a request for a model's reply is passed on. With `scripted`, the address of our server, it goes there.

    It is the program's proxy too.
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
        super().__init__(allowed, _Handler)
        self.meter = Meter(VENDORS[chat], self, limits, prices)
        #: Why the run is to end.
        self.stopped: Result | None = None
        #: One for each response. None where its usage or its price is not known.
        self.costs: list[float | None] = []
        #: Why requests were not passed on.
        self.turned_away = set[str]()
        #: The longest that a request had to wait for others, in seconds.
        self.held_back = 0.0
        self._hide, self._scripted, self._transcript = hide, scripted, Transcript(emit)
        self._stack, self._relays, self._kept = ExitStack(), dict[str, str](), responses.Kept()
        self._changed = threading.Condition()
        #: The most that each request under way can cost.
        self._under_way: dict[Exchange, float] = {}
        #: When a request failed, how, and whether a program can do without it.
        self._setbacks: list[tuple[float, Result, bool]] = []
        self._went_on = 0.0

    def __enter__(self) -> Self:
        self.client = self._stack.enter_context(httpx2.Client(timeout=self.meter.limits.seconds, trust_env=False))
        return super().__enter__()

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        with self._changed:
            self._changed.notify_all()
            # A response that nobody waits for any more is paid for all the same.
            self._changed.wait_for(lambda: not self._under_way, 5)
            self.costs += [None] * len(self._under_way)
            self._under_way.clear()
            self._changed.notify_all()
        self._stack.close()

    def stop(self, failure: Failure, reason: str) -> None:
        self.stopped = self.stopped or Result(failure=failure, text=reason)

    def failure(self, exited_well: bool) -> Result | None:
        """Of a request after which none was begun that succeeded. A program may hide it, and print something."""
        unmended = [(minor, result) for at, result, minor in self._setbacks if at > self._went_on]
        grave = [result for minor, result in unmended if not minor]
        return next(reversed(grave or [result for _, result in unmended if not exited_well]), None)

    def turn_away(self, why: str, minor: bool) -> None:
        with self._changed:
            self.turned_away.add(why)
            self._setbacks.append((time.monotonic(), Result(failure="harness", text=f"refused: {why}"), minor))

    def whole(self, fields: Json) -> Json:
        """A client may go on from a response before its last bytes have passed."""
        with self._changed:
            self._changed.wait_for(lambda: self._kept.knows(fields) or not self._under_way)
            return self._kept.whole(fields)

    def admit(self, exchange: Exchange, path: str) -> tuple[str, dict[str, str], str] | None:
        """The address to post to, the header with the key, and the key. None if the run is over.

        It waits while the requests under way could use up a limit, so that only one response can cross that.
        """
        limits, vendor, fields = self.meter.limits, exchange.vendor, exchange.body.fields
        # No token is shorter than a byte.
        largest = Usage(input=size(fields), output=most_output(fields))
        most = price(vendor, exchange.model, largest, self.meter.prices, terms_in(fields))

        def is_over() -> bool:
            return bool(self.stopped) or self.closed.is_set()

        def has_room() -> bool:
            in_turns = self.meter.responses + len(self._under_way) <= limits.turns
            return in_turns and self.meter.used + sum(self._under_way.values()) <= limits.usd

        with self._changed:
            self._transcript.request(exchange.dialect, exchange.body)
            if not (route := self._route(vendor, path)):
                self.stop("harness", f"the program asks for a model that needs {' or '.join(vendor.keys)}")
            if not has_room():
                self._changed.wait_for(lambda: is_over() or has_room())
                self.held_back = max(self.held_back, time.monotonic() - exchange.began)
            if is_over():
                return None
            self._under_way[exchange] = largest.total / TOKENS_PER_USD if most is None else most
            return route

    def _route(self, vendor: Vendor, path: str) -> tuple[str, dict[str, str], str] | None:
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

    def settle(self, exchange: Exchange) -> None:
        with self._changed:
            self._changed.notify_all()
            if self._under_way.pop(exchange, None) is None:
                return
            answer, status = Answer(exchange.answer.decode(errors="replace")), exchange.status or 200
            failed = status >= 300 or answer.error is not None or answer.is_cut_short or not exchange.whole
            if failed:
                said = json.dumps(answer.error) if answer.error else answer.raw if status >= 300 else "it broke off"
                said = f"the model's provider answered {exchange.status or 'nothing'}: {said[:300]}"
                result = Result(failure="provider", cause=cause_of(status, answer.error_code), text=said)
                self._setbacks.append((exchange.told, result, is_aside(exchange.dialect, exchange.body)))
            else:
                self._went_on = max(self._went_on, exchange.began)
            if status < 300:
                self._count(exchange, answer, known=not failed)

    def _count(self, exchange: Exchange, answer: Answer, known: bool) -> None:
        meter, usage, fields = self.meter, answer.usage, exchange.body.fields
        self._kept.keep(fields, answer.frames)
        if answer.text and not is_aside(exchange.dialect, exchange.body):
            self._transcript.note(Event(kind="text", text=answer.text))
        meter.sdk, terms = exchange.vendor, terms_in(*answer.holders)
        self.costs.append(price(meter.sdk, exchange.model, usage, meter.prices, terms) if usage and known else None)
        if not (usage and known):
            meter.unpriced += (len(answer.raw) + size(fields) * (not usage)) // BYTES_PER_TOKEN
        self._transcript.note(event := Event(kind="usage", usage=usage or Usage(), model=exchange.model))
        meter(event, terms)


class _Handler(Tunneller):
    server: Gateway

    def do_POST(self) -> None:
        gateway, sent, path = self.server, self.body(), self.path.partition("?")[0]
        spoken = [dialect for dialect in dialects() if path.endswith(dialect.wire.PATH) and dialect.wire in VENDORS]
        if not (spoken and _FOR_A_REPLY.fullmatch(path)):
            if path.startswith("/v1"):
                gateway.turn_away(f"{path[:100]} is no request for a model's reply", minor=True)
            return self.refuse()
        try:
            body = spoken[0].wire.read(gateway.whole(fields := json.loads(sent)), path)
            exchange = Exchange(next(dialect for dialect in spoken if dialect.recognises(body)), body)
            unasked = exchange.dialect.wire is chat and body.streamed and not chat.asks_for_usage(fields)
            work = work_at_the_vendor(body)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            gateway.turn_away(why := f"a request can't be read ({error!r:.200})", minor=False)
            return self.refuse(400, why)
        if work:
            why = f"the vendor would work on {work[0][:100]}, beyond the fence and the cap: switch that off for a sweep"
            gateway.turn_away(why, is_aside(exchange.dialect, body))
            return self.refuse(400, why)
        if not (route := gateway.admit(exchange, self.path)):
            return self.refuse(400, "The run has been stopped.")
        try:
            self._pass_on(json.dumps(chat.asking_for_usage(fields)) if unasked else sent, exchange, unasked, *route)
        finally:
            gateway.settle(exchange)

    def _pass_on(self, sent: str, exchange: Exchange, unasked: bool, url: str, login: dict[str, str], key: str) -> None:
        """The response is read to its end even if the program hangs up. If it breaks, the program sees it break."""
        headers = {name: value for name, value in self.headers.items() if name.lower() not in _NOT_PASSED_ON} | login
        with suppress(httpx2.HTTPError), self.server.client.stream("POST", url, content=sent, headers=headers) as reply:
            exchange.status, self.protocol_version = reply.status_code, "HTTP/1.1"
            passed = {name: reply.headers[name] for name in ("content-type", "retry-after") if name in reply.headers}
            with suppress(OSError):
                self.begin(reply.status_code, passed | {"transfer-encoding": "chunked", "connection": "close"})
            # An error may quote the key, so it is read whole.
            hidden = (key or MASK).encode(), MASK.encode()
            parts = _noted(reply.iter_bytes() if reply.is_success else [reply.read().replace(*hidden)], exchange)
            for part in filter(None, chat.without_usage(parts) if unasked else parts):
                with suppress(OSError):
                    self.chunk(part)
            exchange.whole = True
            with suppress(OSError):
                self.chunk(b"")


def _noted(parts: Iterable[bytes], exchange: Exchange) -> Iterator[bytes]:
    for part in parts:
        exchange.answer += part
        exchange.told = time.monotonic()
        yield part
