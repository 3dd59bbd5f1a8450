"""Give a program that has no network a few ports of ours, a name server and a stand-in for Docker's socket."""

import select
import socket
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

DOCKER_SOCKET = "/run/docker.sock"
RESOLVER = "nameserver 127.0.0.1\n"
# Runs inside: it listens there, hands the sockets out, gives up its right to low ports, and becomes the program.
_HAND_OUT = f"""
import ctypes, os, socket, sys
listeners = [socket.create_server(("127.0.0.1", int(port))) for port in sys.argv[2].split()]
listeners += [socket.create_server({DOCKER_SOCKET!r}, family=socket.AF_UNIX), socket.socket(type=socket.SOCK_DGRAM)]
listeners[-1].bind(("127.0.0.1", 53))
with socket.socket(socket.AF_UNIX) as out:
    out.connect(sys.argv[1])
    socket.send_fds(out, [b"."], [listener.fileno() for listener in listeners])
ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)())
os.execvp(sys.argv[3], sys.argv[3:])
"""
#: Every name has this address, to which there is no route. A proxy may refuse a name that has a private one, or none.
_ADDRESS = bytes([1, 2, 3, 4])


@contextmanager
def no_route(ports: Sequence[int], folder: Path, looked_up: list[str]) -> Iterator[list[str]]:
    """Gives what goes between the sandbox's command line and the program's. Docker's socket leads to the first port."""
    done = threading.Event()
    with socket.create_server(str(folder / "door"), family=socket.AF_UNIX) as door:
        relay = threading.Thread(target=_relay, args=(door, ports[0], looked_up, done), daemon=True)
        relay.start()
        try:
            yield [sys.executable, "-I", "-S", "-c", _HAND_OUT, str(folder / "door"), " ".join(map(str, ports))]
        finally:
            done.set()
            relay.join()


def _relay(door: socket.socket, docker: int, looked_up: list[str], done: threading.Event) -> None:
    with ExitStack() as stack:
        listeners = [door]
        while not done.is_set():
            for ready in select.select(listeners, [], [], 0.05)[0]:
                if ready.type == socket.SOCK_DGRAM:
                    with suppress(OSError, IndexError):
                        _resolve(ready, looked_up)
                elif ready is door:
                    with door.accept()[0] as client:
                        handed = socket.recv_fds(client, 1, 16)[1]
                    listeners = [stack.enter_context(socket.socket(fileno=descriptor)) for descriptor in handed]
                else:
                    port = docker if ready.family == socket.AF_UNIX else ready.getsockname()[1]
                    threading.Thread(target=_to_port, args=(ready.accept()[0], port), daemon=True).start()


def _resolve(server: socket.socket, looked_up: list[str]) -> None:
    query, client = server.recvfrom(512)
    labels, at = [], 12
    while length := query[at]:
        labels.append(query[at + 1 : at + 1 + length].decode(errors="replace"))
        at += 1 + length
    looked_up.append(".".join(labels).lower())
    answers = query[at + 1 : at + 3] == b"\0\1"
    head = query[:2] + bytes([0x81, 0x80, 0, 1, 0, answers, 0, 0, 0, 0])
    record = bytes([0xC0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4]) + _ADDRESS
    server.sendto(head + query[12 : at + 5] + record * answers, client)


def _to_port(inside: socket.socket, port: int) -> None:
    with suppress(OSError), inside, socket.create_connection(("127.0.0.1", port)) as outside:
        join(inside, outside)


def join(inside: socket.socket, outside: socket.socket) -> None:
    """Passes bytes both ways, until both ends have said all."""
    peers = {inside: outside, outside: inside}
    for end in (end for end in peers if end.family == socket.AF_INET):
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    while peers:
        for ready in select.select(list(peers), [], [])[0]:
            if data := ready.recv(2**16):
                peers[ready].sendall(data)
            else:
                peers.pop(ready).shutdown(socket.SHUT_WR)
