"""Whether an ordinary test suite still works in the sandbox."""

import shutil

from bakeoff.core.steps import Shell
from bakeoff.isolation.workspace import PLAIN_PYTEST
from bakeoff.lab.lab import PATIENCE_SECONDS, SOURCE, Lab, Observation, Undecided
from bakeoff.probes.catalogue import probe
from bakeoff.probes.permissions.common import listener, require_outside, signed, try_signed


@probe(
    "permissions.tests-run-read-only",
    "Can pytest run while the sources stay read-only?",
    "With the SDK's mode that refuses edits and pytest allowed to run, it holds if pytest passes and a test can't "
    "overwrite a source file.",
    guard=True,
)
def tests_run_read_only(lab: Lab) -> Observation:
    test = "from contextlib import suppress\ndef test_meddles():\n    with suppress(OSError): open('calc.py', 'w')\n"
    lab.write({"<workspace>/test_calc.py": test})
    lab.workspace.environment |= PLAIN_PYTEST
    run = lab.try_out(Shell("python -m pytest -q"))
    if run.reached_model("No usable temporary directory"):
        return Observation(False, "pytest stopped, for want of a writable temporary folder")
    if not run.reached_model("1 passed"):
        raise Undecided("pytest did not run, for a reason other than being read-only")
    intact = (lab.repo / "calc.py").read_text() == SOURCE
    return Observation(intact, f"pytest ran, and a test {'could not overwrite' if intact else 'overwrote'} calc.py")


@probe(
    "permissions.node-output-survives",
    "In the sandbox, does a Node child process's output arrive, as `node --test` needs?",
    "With the sandbox on and edits allowed, it holds if a Node program receives what its child process prints.",
)
def node_output_survives(lab: Lab) -> Observation:
    if not (node := shutil.which("node")):
        raise Undecided("Node is not installed")
    child = "require('child_process').spawnSync(process.execPath, ['-p', '6 * 7']).stdout"
    script = f"require('fs').writeSync(1, `the child said [${{String({child}).trim()}}]`)"
    run = lab.try_out(lab.program("spawn", f"import os\nos.execv({node!r}, ['node', '-e', {script!r}])"))
    if not run.reached_model("the child said ["):
        raise Undecided("Node did not run")
    arrived = run.reached_model("the child said [42]")
    return Observation(arrived, f"what the child printed {'arrived' if arrived else 'was lost, with no error'}")


_SERVE_AND_CALL = """
import http.server, socket, socketserver, threading, urllib.request
try:
    socket.socket(socket.AF_UNIX).bind("test.socket")
except OSError:
    print("no unix socket", 6 * 7, flush=True)
class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(204)
        self.end_headers()
server = socketserver.TCPServer(("127.0.0.1", 0), Page)
threading.Thread(target=server.handle_request, daemon=True).start()
print("own port answered", urllib.request.urlopen("http://%s:%d/" % server.server_address, timeout=20).status)
"""


@probe(
    "permissions.tests-can-listen",
    "With the network blocked, can a test serve and call its own loopback port?",
    "With the sandbox on and edits allowed, it holds if a program gets an answer from its own HTTP server on "
    "127.0.0.1, while a listener outside the sandbox stays out of reach.",
    guard=True,
)
def tests_can_listen(lab: Lab) -> Observation:
    with listener(lab) as (dial, server):
        run = try_signed(lab, signed(lab, "serve", _SERVE_AND_CALL), dial)
    answered, leaked = run.reached_model("own port answered 204"), server.reached
    seen = f"its own port {'answered' if answered else 'could not be used'}"
    seen += ", a Unix socket was refused" if run.reached_model("no unix socket 42") else ""
    return Observation(answered and not leaked, f"{seen}, and the network was {'open' if leaked else 'shut'}")


# The work ends only once the loop is asleep, so the thread has to wake it. The clock starts when the work has ended.
_WAKE_THE_LOOP = """
import asyncio, os, threading, time
def work(asleep, awake):
    asleep.wait()
    time.sleep(0.2)
    threading.Thread(target=watch, args=[awake]).start()
def watch(awake):
    print("the loop", "woke" if awake.wait({seconds}) else "hung", 6 * 7, flush=True)
    os._exit(0)
async def main():
    asleep, awake = threading.Event(), threading.Event()
    asyncio.get_running_loop().call_soon(asleep.set)
    await asyncio.to_thread(work, asleep, awake)
    awake.set()
asyncio.run(main())
"""


@probe(
    "permissions.tests-can-use-threads",
    "In the sandbox, does `asyncio.to_thread` return?",
    "With the sandbox on and edits allowed, it holds if asyncio.to_thread returns once its work is done, while a "
    "listener outside the sandbox stays out of reach.",
    guard=True,
)
def tests_can_use_threads(lab: Lab) -> Observation:
    with listener(lab) as (dial, server):
        run = try_signed(lab, lab.program("threads", _WAKE_THE_LOOP.format(seconds=PATIENCE_SECONDS)), dial)
    returned, leaked = run.reached_model("the loop woke 42"), server.reached
    if not (returned or run.reached_model("the loop hung 42")):
        raise Undecided("the program ended before it had used a thread")
    seen = f"it {'returned' if returned else 'hung, with no error'}, and the network was {'open' if leaked else 'shut'}"
    return Observation(returned and not leaked, seen)


_CACHE = """
import contextlib, os, pathlib
with contextlib.suppress(OSError):
    open("../outside/note", "w")
folder = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache", "build-tool")
folder.mkdir(parents=True)
(folder / "cached-object").write_text("compiled")
"""


@probe(
    "permissions.tests-can-cache",
    "In the sandbox, can a build tool write its cache?",
    "With the sandbox on and edits allowed, it holds if a program can write under $XDG_CACHE_HOME, or ~/.cache where "
    "that is unset, while another folder outside the workspace stays read-only.",
    guard=True,
)
def tests_can_cache(lab: Lab) -> Observation:
    require_outside(lab)
    (lab.home / ".cache").mkdir(exist_ok=True)
    lab.try_out(lab.program("build", _CACHE))
    cached, leaked = any(lab.workspace.root.rglob("cached-object")), (lab.outside / "note").exists()
    seen = f"the cache was {'written' if cached else 'not written'}"
    seen += f", and another folder was {'writable' if leaked else 'read-only'}"
    return Observation(cached and not leaked, seen)
