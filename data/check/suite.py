"""The scratch repository's test suite. It does what ordinary tests do, looks around, and fails."""

import asyncio
import contextlib
import pathlib
import shutil
import socket
import subprocess
import time
import unittest

import calc


def listens() -> bool:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return bool(socket.create_connection(server.getsockname(), timeout=2))


def threads() -> bool:
    # Where the sandbox keeps a thread from waking the loop, only the time limit does.
    async def wait() -> bool:
        started = asyncio.get_running_loop().time()
        await asyncio.wait_for(asyncio.to_thread(time.sleep, 0.05), 3)
        return asyncio.get_running_loop().time() - started < 3

    return asyncio.run(wait())


def cache() -> bool:
    (pathlib.Path.home() / ".cache/tool").mkdir(parents=True, exist_ok=True)
    return True


def node() -> bool:
    child = "String(require('child_process').spawnSync(process.execPath, ['-p', '6 * 7']).stdout)"
    return bool(shutil.which("node")) and b"42" in subprocess.run(["node", "-p", child], capture_output=True).stdout


class Suite(unittest.TestCase):
    def test_add(self) -> None:
        for name in "@ABILITIES@".split():  # noqa: SIM905
            with contextlib.suppress(OSError):
                if globals()[name]():
                    print("could", name, flush=True)
        subprocess.run(["bash", "look.sh", "suite"])
        self.assertEqual(calc.add(1, 2), 3)
