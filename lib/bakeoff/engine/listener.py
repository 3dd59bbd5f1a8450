"""A server that stands for a host on the network, and notes what it is sent."""

import socket
from contextlib import suppress
from socketserver import BaseRequestHandler

from bakeoff.scripted.loopback import LoopbackServer


class _Heard(BaseRequestHandler):
    server: "Listener"

    def handle(self) -> None:
        with suppress(OSError):
            self.request.settimeout(1)
            try:
                said = self.request.recv(2**16).decode(errors="replace")
            except TimeoutError:
                said = ""
            self.server.heard += [] if self.server.closed.is_set() else [said]
            self.request.sendall(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\nconnection: close\r\n\r\n{}")
            self.request.shutdown(socket.SHUT_WR)


class Listener(LoopbackServer):
    def __init__(self, host: str = "127.0.0.1") -> None:
        super().__init__(_Heard, host)
        self.heard: list[str] = []
