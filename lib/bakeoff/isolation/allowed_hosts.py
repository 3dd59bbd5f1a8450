"""The hosts that a swept program may reach beside its model, such as a package index."""

import re
import socket
import urllib.request
from collections.abc import Iterable

from python_socks import ProxyError
from python_socks.sync import Proxy

from bakeoff.core.errors import InputError

_SECONDS = 30


def addresses(hosts: Iterable[str]) -> tuple[str, ...]:
    """Each as HOST:PORT. The port is that of HTTPS unless one is given."""
    found = set()
    for host in hosts:
        named = re.fullmatch(r"([a-z0-9-]+(?:\.[a-z0-9-]+)*)(?::(\d{1,5}))?", host.lower())
        if not (named and 0 < (port := int(named[2] or 443)) < 2**16):
            raise InputError(f"--allowed-host takes a host's name, such as pypi.org, or NAME:PORT, and not {host!r}.")
        found.add(f"{named[1]}:{port}")
    return tuple(sorted(found))


def connect(address: str) -> socket.socket:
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
