"""Run a program with no network but a loopback of its own, on which a few ports of ours answer."""

import select
import socket
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from bakeoff.isolation import sandbox

# Runs inside: it listens on each port there, hands the sockets out, and becomes the program.
_HAND_OUT = """
import os, socket, sys
listeners = [socket.create_server(("127.0.0.1", int(port))) for port in sys.argv[2].split()]
with socket.socket(socket.AF_UNIX) as out:
    out.connect(sys.argv[1])
    socket.send_fds(out, [b"."], [listener.fileno() for listener in listeners])
try:
    os.execvp(sys.argv[3], sys.argv[3:])
except OSError as error:
    sys.exit(f"{sys.argv[3]}: {error.strerror}")
"""


@contextmanager
def no_route(ports: Sequence[int], folder: Path, replaced: Mapping[str, str]) -> Iterator[list[str]]:
    """Gives what goes before the program's command line. `replaced` maps a file to the one seen in its place."""
    done = threading.Event()
    with socket.socket(socket.AF_UNIX) as door:
        door.bind(str(folder / "door"))
        door.listen()
        relay = threading.Thread(target=_relay, args=(door, done), daemon=True)
        relay.start()
        hand_out = [sys.executable, "-I", "-S", "-c", _HAND_OUT, str(folder / "door"), " ".join(map(str, ports))]
        try:
            yield [*sandbox.without_network(replaced), *hand_out]
        finally:
            done.set()
            relay.join()


def _relay(door: socket.socket, done: threading.Event) -> None:
    with ExitStack() as stack:
        listeners = [door]
        while not done.is_set():
            for ready in select.select(listeners, [], [], 0.05)[0]:
                client, _ = ready.accept()
                if ready is door:
                    with client:
                        handed = socket.recv_fds(client, 1, 16)[1]
                    listeners = [stack.enter_context(socket.socket(fileno=descriptor)) for descriptor in handed]
                else:
                    threading.Thread(target=_join, args=(client, ready.getsockname()), daemon=True).start()


def _join(inside: socket.socket, address: tuple[str, int]) -> None:
    with suppress(OSError), inside, socket.create_connection(address) as outside:
        peers = {inside: outside, outside: inside}
        for end in peers:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while peers:
            for ready in select.select(list(peers), [], [])[0]:
                if data := ready.recv(2**16):
                    peers[ready].sendall(data)
                else:
                    peers.pop(ready).shutdown(socket.SHUT_WR)
