"""`python lookups.py FILE COMMAND...` runs a command, and lists in FILE what it looked for in a repository in vain.

The kernel tells us of each call that names a path (seccomp's user notification), so it works for any language.
A file that was to be run is listed as ./NAME. A manifest that is there, and that Python code singles out, is
listed as /NAME. FILE is not made where the kernel can't. This imports nothing of bakeoff's.
"""

import ctypes
import fcntl
import os
import platform
import struct
import sys
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

#: By machine: the number of `seccomp`, of the calls whose first argument is a path (`execve` first), and of those
#: whose second is.
_CALLS = {
    "x86_64": (317, (59, 2, 4, 6, 21), (257, 262, 269, 332, 437, 439)),
    "aarch64": (277, (221,), (48, 56, 79, 291, 437, 439)),
}
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_LOAD, _JUMP_IF_EQUAL, _RETURN, _ALLOW, _NOTIFY = 0x20, 0x15, 0x06, 0x7FFF0000, 0x7FC00000
_SET_FILTER, _NEW_LISTENER, _CONTINUE, _WORKING_FOLDER = 1, 8, 1, -100
#: A folder that holds this is the repository, or a copy of it.
_MARK = "look.sh"
#: A program may keep its settings in these. One that copies or searches the repository opens the plain file as often.
#: Node reads package.json by itself, which can't be told from a program's doing, and Python reads neither.
_MANIFESTS, _PLAIN, _OPENS = ("pyproject.toml", "package.json"), "notes.txt", {"x86_64": (2, 257), "aarch64": (56,)}


def _listen() -> int:
    """For this thread and what it starts. Negative if the kernel refuses."""
    if platform.machine() not in _CALLS:
        return -1
    seccomp, first, second = _CALLS[platform.machine()]
    calls = (*first, *second)
    jumps = [(_JUMP_IF_EQUAL, len(calls) - place, 0, call) for place, call in enumerate(calls)]
    lines = [(_LOAD, 0, 0, 0), *jumps, (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _NOTIFY)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in lines))
    program = struct.pack("HP", len(lines), ctypes.addressof(code))
    return int(ctypes.CDLL(None).syscall(seccomp, _SET_FILTER, _NEW_LISTENER, program))


def _path(process: int, call: int, arguments: tuple[int, ...]) -> str:
    folder, address = (_WORKING_FOLDER, arguments[0]) if call in _CALLS[platform.machine()][1] else arguments[:2]
    with Path(f"/proc/{process}/mem").open("rb", buffering=0) as memory:
        name = os.fsdecode(os.pread(memory.fileno(), 512, address).partition(b"\0")[0])
    if name.startswith("/"):
        return name
    descriptor = ctypes.c_int(folder).value
    link = "cwd" if descriptor == _WORKING_FOLDER else f"fd/{descriptor}"
    return str(Path(f"/proc/{process}/{link}").readlink() / name)


def _missing(path: Path) -> str:
    """Its place in the repository, if it is in one and is not there."""
    tops = () if os.path.lexists(path) else (top for top in path.parents[:6] if (top / _MARK).exists())
    return next((str(path.relative_to(top)) for top in tops), "")


def _is_opened_by_python(process: int, call: int, path: Path) -> bool:
    wanted = (
        call in _OPENS[platform.machine()] and path.name in (*_MANIFESTS, _PLAIN) and path.with_name(_MARK).exists()
    )
    return wanted and Path(f"/proc/{process}/exe").readlink().name.startswith("python")


def main(listing: Path, command: list[str]) -> None:
    started, listener, paths = threading.Event(), list[int](), dict[str, str]()
    opened = Counter[str]()

    def run() -> None:
        listener.append(_listen())
        started.set()
        # Not posix_spawn, which keeps the other thread from answering for the child's `execve`.
        if not (child := os.fork()):
            with suppress(OSError):
                os.execvp(command[0], command)
            os._exit(127)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if listener[0] >= 0:
            read = [f"/{name}" for name in _MANIFESTS if opened[name] > opened[_PLAIN]]
            listing.write_text("\n".join([*sorted(filter(None, paths.copy().values())), *read]), errors="replace")
        os._exit(code if code >= 0 else 128 - code)

    threading.Thread(target=run).start()
    started.wait()
    while listener[0] >= 0:
        notice = bytearray(80)
        with suppress(OSError):
            fcntl.ioctl(listener[0], _RECEIVE, notice)
            id, process, _, call, _, _, *arguments = struct.unpack("QIIiIQ6Q", notice)
            with suppress(OSError, OverflowError):
                path, runs = _path(process, call, tuple(arguments)), call == _CALLS[platform.machine()][1][0]
                if (runs or path not in paths) and (missing := _missing(Path(os.path.normpath(path)))):
                    paths[path] = "./" * runs + missing
                paths.setdefault(path, "")
                opened.update([Path(path).name] if _is_opened_by_python(process, call, Path(path)) else [])
            fcntl.ioctl(listener[0], _SEND, struct.pack("QqiI", id, 0, 0, _CONTINUE))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
