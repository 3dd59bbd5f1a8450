"""An HTTP server on a loopback address that starts and stops at once."""

import json
import socket
import threading
from collections.abc import Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import BaseRequestHandler, ThreadingTCPServer
from typing import Any, Self


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # A client that is cancelled or killed hangs up in the middle of a reply.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def body(self) -> str:
        return self.rfile.read(int(self.headers.get("content-length", 0))).decode(errors="replace")

    def send_json(self, status: int, value: object, headers: Mapping[str, str] | None = None) -> None:
        data = json.dumps(value).encode()
        self.begin(status, {"content-type": "application/json", "content-length": str(len(data)), **(headers or {})})
        self.wfile.write(data)

    def begin(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def chunk(self, data: bytes) -> None:
        """An empty one ends the response."""
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))


class LoopbackServer(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, handler: type[BaseRequestHandler], host: str = "127.0.0.1") -> None:
        super().__init__((host, 0), handler)
        self.host = host
        self.port: int = self.server_address[1]
        self.url = f"http://{host}:{self.port}"
        self.closed = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def _serve(self) -> None:
        while not self.closed.is_set():
            self.handle_request()

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        # `shutdown()` would wait out a polling interval; a connection wakes the loop now.
        self.closed.set()
        socket.create_connection((self.host, self.port)).close()
        self._thread.join()
        self.server_close()
