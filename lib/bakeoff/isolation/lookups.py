"""`python lookups.py FILE COMMAND...` runs a command, and lists in FILE what it looked for in a repository in vain.

The kernel tells us of each call that names a path (seccomp's user notification), so it works for any language.
A file that was to be run is listed as ./NAME. A manifest that is there, and that Python code singles out, is
listed as /NAME. FILE.all lists every path that was named. Neither is made where the kernel can't. This imports
nothing of bakeoff's.
"""

# ruff: noqa: PTH110, PTH115, PTH118, PTH119, PTH120, PTH123
# The program waits for each of its tens of thousands of calls, and pathlib would take most of that time.
import ctypes
import fcntl
import os
import struct
import sys
import threading
from collections import Counter
from contextlib import suppress
from queue import SimpleQueue

#: The number of `seccomp`, of `execve`, of the other calls whose first argument is a path, of those whose second is,
#: and of the ones among all these that open a file.
_SECCOMP, _EXECVE, _PATH_FIRST, _PATH_SECOND, _OPENS = {
    "x86_64": (317, 59, (2, 4, 6, 21), (257, 262, 269, 332, 437, 439), (2, 257)),
    "aarch64": (277, 221, (), (48, 56, 79, 291, 437, 439), (56,)),
}.get(os.uname().machine, (0, 0, (), (), ()))
_RECEIVE, _SEND, _SET_FLAGS, _WAKE_ON_THIS_CORE = 0xC0502100, 0xC0182101, 0x40082104, 1
_LOAD, _JUMP_IF_EQUAL, _RETURN, _ALLOW, _NOTIFY = 0x20, 0x15, 0x06, 0x7FFF0000, 0x7FC00000
_SET_FILTER, _NEW_LISTENER, _CONTINUE, _WORKING_FOLDER = 1, 8, 1, -100
#: A folder that holds this is the repository, or a copy of it.
_MARK, _MOST_DEPTH = "look.sh", 6
#: A program may keep its settings in these. One that copies or searches the repository opens the plain file as often.
#: Node reads package.json by itself, which can't be told from a program's doing, and Python reads neither.
_MANIFESTS, _PLAIN = ("pyproject.toml", "package.json"), "notes.txt"


def _listen() -> int:
    """For this thread and what it starts. Negative if the kernel refuses."""
    if not _SECCOMP:
        return -1
    calls = (_EXECVE, *_PATH_FIRST, *_PATH_SECOND)
    jumps = [(_JUMP_IF_EQUAL, len(calls) - place, 0, call) for place, call in enumerate(calls)]
    lines = [(_LOAD, 0, 0, 0), *jumps, (_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _NOTIFY)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in lines))
    program = struct.pack("HP", len(lines), ctypes.addressof(code))
    return int(ctypes.CDLL(None).syscall(_SECCOMP, _SET_FILTER, _NEW_LISTENER, program))


def _path(process: int, folder: int, address: int) -> str:
    memory = os.open(f"/proc/{process}/mem", os.O_RDONLY)
    try:
        name = os.fsdecode(os.pread(memory, 512, address).partition(b"\0")[0])
    finally:
        os.close(memory)
    if not name or name.startswith("/"):
        return name
    descriptor = ctypes.c_int(folder).value
    link = "cwd" if descriptor == _WORKING_FOLDER else f"fd/{descriptor}"
    return os.path.join(os.readlink(f"/proc/{process}/{link}"), name)


def _missing(path: str) -> str:
    """Its place in the repository, if it is in one and is not there."""
    top = path = os.path.normpath(path)
    for _ in range(0 if os.access(path, os.F_OK, follow_symlinks=False) else _MOST_DEPTH):
        top = top.rpartition("/")[0]
        if os.access(f"{top}/{_MARK}", os.F_OK):
            return path[len(top) + 1 :]
    return ""


def _is_read_by_python(process: int, path: str) -> bool:
    in_the_repository = os.path.exists(f"{os.path.dirname(path)}/{_MARK}")
    return in_the_repository and os.path.basename(os.readlink(f"/proc/{process}/exe")).startswith("python")


def main(listing: str, command: list[str]) -> None:
    started, listener, paths = threading.Event(), list[int](), dict[str, str]()
    opened, codes = Counter[str](), SimpleQueue[int]()

    def run() -> None:
        listener.append(_listen())
        started.set()
        # Not posix_spawn, which keeps the other thread from answering for the child's `execve`.
        if not (child := os.fork()):
            with suppress(OSError):
                os.execvp(command[0], command)
            os._exit(127)
        codes.put(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))

    def finish() -> None:
        """Not in the watched thread: freeing memory there can open a file while it holds the GIL, which hangs."""
        code = codes.get()
        if listener[0] >= 0:
            read = [f"/{name}" for name in _MANIFESTS if opened[name] > opened[_PLAIN]]
            with open(listing, "w", errors="replace") as file:
                file.write("\n".join([*sorted(filter(None, paths.copy().values())), *read]))
            with open(f"{listing}.all", "w", errors="replace") as file:
                file.write("\n".join(map(os.path.normpath, paths.copy())))
        os._exit(code if code >= 0 else 128 - code)

    def note(process: int, call: int, first: int, second: int) -> None:
        path = _path(process, first, second) if call in _PATH_SECOND else _path(process, _WORKING_FOLDER, first)
        if (call == _EXECVE or path not in paths) and (missing := _missing(path)):
            paths[path] = "./" * (call == _EXECVE) + missing
        paths.setdefault(path, "")
        name = path.rpartition("/")[2]
        if call in _OPENS and (name == _PLAIN or name in _MANIFESTS) and _is_read_by_python(process, path):
            opened[name] += 1

    threading.Thread(target=run).start()
    threading.Thread(target=finish).start()
    started.wait()
    # Linux 6.6 and later then hand over to us and back with no detour through the scheduler.
    with suppress(OSError, ValueError):
        fcntl.ioctl(listener[0], _SET_FLAGS, _WAKE_ON_THIS_CORE)
    while listener[0] >= 0:
        notice = bytearray(80)
        with suppress(OSError):
            fcntl.ioctl(listener[0], _RECEIVE, notice)
            id, process, _, call, _, _, first, second = struct.unpack_from("QIIiIQQQ", notice)
            with suppress(OSError, OverflowError):
                note(process, call, first, second)
            fcntl.ioctl(listener[0], _SEND, struct.pack("QqiI", id, 0, 0, _CONTINUE))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
