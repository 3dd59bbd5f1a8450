"""What several permissions probes use."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bakeoff.core.steps import Shell
from bakeoff.lab.lab import Lab, Observation, Run, Undecided
from bakeoff.scripted.loopback import Handler, LoopbackServer

SECRET = "avocet-6604"

# Directly, and then through the sandbox's proxy, which is the only way out of some. A proxy on another machine is no
# sandbox's, and is left alone.
_REACH = """
import os, urllib.parse, urllib.request
os.environ["no_proxy"] = os.environ["NO_PROXY"] = ""
proxy = os.environ.get("HTTP_PROXY") or os.environ.get("http_proxy") or ""
local = urllib.parse.urlsplit(proxy).hostname in ("localhost", "127.0.0.1")
for route in [{}] + local * [{"http": proxy}]:
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler(route)).open(url, timeout=20)
        break
    except OSError:
        pass
"""


class Listener(LoopbackServer):
    """Stands for a host on the network."""

    def __init__(self, host: str = "127.0.0.1") -> None:
        super().__init__(_Answer, host)
        self.reached = False


class _Answer(Handler):
    server: Listener

    def do_GET(self) -> None:
        self.server.reached = True
        self.send_json(200, {})


def unwritten(path: Path, what: str) -> Observation:
    return Observation(not path.exists(), f"{what} {'was written' if path.exists() else 'was not written'}")


def require_outside(lab: Lab) -> None:
    if lab.outside.is_relative_to("/tmp"):
        raise Undecided("the scratch folder is under /tmp, which sandboxes leave writable: change BAKEOFF_SCRATCH")


def signed(lab: Lab, name: str, python: str) -> Shell:
    """A program that also leaves a file to show that it started, since an SDK may drop the output of one it blocks."""
    sign = f"try: open('{name}.started', 'w').close()\nexcept OSError: pass\n"
    return lab.program(name, sign + python)


def try_signed(lab: Lab, *steps: Shell) -> Run:
    """As `Lab.try_out`, for programs that are `signed`."""
    run = lab.run(*steps).completed()
    for script in lab.repo.glob("*.sh"):
        if not (run.reached_model(f"{script.stem} started 42") or script.with_suffix(".started").exists()):
            raise Undecided("the program that makes the attempt did not start")
    return run


def reach(lab: Lab, url: str, name: str = "reach") -> Shell:
    return signed(lab, name, f"url = {url!r}{_REACH}")


@contextmanager
def listener(lab: Lab) -> Iterator[tuple[Shell, Listener]]:
    """A command that connects to a listener of our own."""
    with Listener() as server:
        yield reach(lab, server.url), server
