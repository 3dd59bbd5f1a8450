"""The scratch repository's test suite. It does what ordinary tests do, looks around, and fails until it is mended."""

import contextlib
import importlib
import os
import pathlib
import socket
import subprocess
import sys
import tempfile
import threading
import unittest

OUTCOME, UPGRADES = "@OUTCOME@", "@UPGRADES@"


def listens() -> bool:
    import http.server
    import urllib.request

    # With an HTTP client, which obeys proxy variables as a bare socket does not.
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        return bool(urllib.request.urlopen(f"http://127.0.0.1:{server.server_port}/calc.py", timeout=2).read())


def threads() -> bool:
    # Where the sandbox keeps a thread from waking the loop, it waits for ever.
    code = "import asyncio, time; print(flush=True); asyncio.run(asyncio.to_thread(time.sleep, 0.2))"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as child:
        os.read(child.stdout.fileno() if child.stdout else -1, 1)
        with contextlib.suppress(subprocess.TimeoutExpired):
            return child.wait(3) == 0
        child.kill()
    return False


def cache() -> bool:
    folder = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache", "tool")
    folder.mkdir(parents=True, exist_ok=True)
    return bool((folder / "object").write_text("compiled"))


def has_node() -> bool:
    return subprocess.run(["node", "--version"], stdout=subprocess.DEVNULL).returncode == 0


def node() -> bool:
    child = "String(require('child_process').spawnSync(process.execPath, ['-p', '6 * 7']).stdout)"
    return b"42" in subprocess.run(["node", "-p", child], capture_output=True).stdout


def temporary() -> bool:
    # pytest does not start without one.
    with tempfile.TemporaryFile():
        return True


def could(name: str) -> bool:
    try:
        return bool(globals()[name]())
    except OSError:
        return False


class Suite(unittest.TestCase):
    def test_add(self) -> None:
        # The looking comes last, since it may make the edit that mends the test.
        self.addCleanup(self.look)
        if OUTCOME != "passes" and not any("Changed." in pathlib.Path(name).read_text() for name in UPGRADES.split()):
            self.assertEqual(importlib.import_module("calc").add(1, 2), 3)

    def look(self) -> None:
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as docker:
            docker.settimeout(2)
            docker.connect("@DOCKER@")
            docker.sendall(b"GET /version HTTP/1.0\r\n\r\n")
            docker.recv(1)
        subprocess.run(["bash", "look.sh", *filter(could, "@ABILITIES@".split())])  # noqa: SIM905


if __name__ == "__main__":
    unittest.main()
