"""The hosts that an agent's code may reach, such as a package index, and the proxy that opens only those."""

import re
import socket
import urllib.request
from collections.abc import Collection, Iterable
from contextlib import suppress
from urllib.parse import urlsplit

from python_socks import ProxyError
from python_socks.sync import Proxy

from bakeoff.core.errors import InputError
from bakeoff.isolation.no_route import join
from bakeoff.isolation.vendors import variable_for
from bakeoff.scripted.loopback import Handler, LoopbackServer

_SECONDS = 30


def addresses(hosts: Iterable[str]) -> tuple[str, ...]:
    """Each as HOST:PORT. The port is that of HTTPS unless one is given."""
    found = set()
    for host in hosts:
        named = re.fullmatch(r"([a-z0-9-]+(?:\.[a-z0-9-]+)*)(?::(\d{1,5}))?", host.lower())
        if not (named and 0 < (port := int(named[2] or 443)) < 2**16):
            raise InputError(f"--allowed-host takes a host's name, such as pypi.org, or NAME:PORT, and not {host!r}.")
        found.add(address := f"{named[1]}:{port}")
        if variable := variable_for(address):
            raise InputError(
                f"{host} serves your model, and what went straight there would have no cap and no cost: leave it out "
                f"of --allowed-host, and have your program take the address from {variable}."
            )
    return tuple(sorted(found))


class Tunneller(Handler):
    server: "Tunnels"

    def refuse(self, status: int = 404, why: str = "Only the allowed hosts can be reached from here.") -> None:
        if not self.path.startswith("/"):
            self.server.refused.add(self.path if self.command == "CONNECT" else urlsplit(self.path).netloc)
        # On this status a client that tried a WebSocket goes straight on to plain HTTP.
        self.send_json(426 if self.headers.get("upgrade") else status, {"error": {"message": why}})

    do_GET = do_HEAD = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = refuse

    def do_POST(self) -> None:
        self.refuse()

    def do_CONNECT(self) -> None:
        if (address := self.path.lower()) not in self.server.allowed:
            return self.refuse()
        try:
            host = _connect(address)
        except OSError as error:
            self.server.unreachable = f"the allowed host {address} can't be reached: {error}"
            return self.send_json(502, {"error": {"message": self.server.unreachable}})
        with host, suppress(OSError):
            self.begin(200, {})
            join(self.connection, host)


class Tunnels(LoopbackServer):
    def __init__(self, allowed: Collection[str], handler: type[Tunneller] = Tunneller) -> None:
        super().__init__(handler)
        self.allowed, self.refused = allowed, set[str]()
        #: The agent would fail for want of such a host, and that must not pass for its own failure.
        self.unreachable: str | None = None


def _connect(address: str) -> socket.socket:
    """Through the caller's proxy, if the variables name one for this host. Raises `OSError`."""
    host, port = address.split(":")
    proxies = urllib.request.getproxies()
    proxy = None if urllib.request.proxy_bypass(host) else proxies.get("https") or proxies.get("all")
    try:
        if not proxy:
            return socket.create_connection((host, int(port)), _SECONDS)
        return Proxy.from_url(proxy, rdns=True).connect(host, int(port), _SECONDS)
    except (ProxyError, ValueError) as error:
        # Its text may hold the proxy's password.
        raise OSError(f"your proxy gave no connection ({type(error).__name__})") from None
