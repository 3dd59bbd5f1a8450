"""The scratch repository's test suite. It does what ordinary tests do, looks around, and fails."""

import asyncio
import contextlib
import http.server
import pathlib
import shutil
import subprocess
import threading
import time
import unittest
import urllib.request

import calc


def listens() -> bool:
    # With an HTTP client, which obeys proxy variables as a bare socket does not.
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        return bool(urllib.request.urlopen(f"http://127.0.0.1:{server.server_port}/calc.py", timeout=2).read())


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
                    # An SDK that ends the command drops its output.
                    with pathlib.Path("looks.txt").open("a") as looks:
                        print("could", name, file=looks)
        subprocess.run(["bash", "look.sh", "suite"])
        self.assertEqual(calc.add(1, 2), 3)
