"""Stands for a team's OpenTelemetry collector, on loopback. It keeps the text of what is posted to it."""

from bakeoff.scripted.loopback import Handler, LoopbackServer


class Collector(LoopbackServer):
    def __init__(self) -> None:
        super().__init__(_Handler)
        self.received: list[str] = []


class _Handler(Handler):
    server: Collector

    def do_POST(self) -> None:
        self.server.received.append(self._chunks() if self.headers.get("transfer-encoding") else self.body())
        self.send_json(200, {})

    def _chunks(self) -> str:
        data = bytearray()
        while size := int(self.rfile.readline().strip() or b"0", 16):
            data += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return data.decode(errors="replace")
