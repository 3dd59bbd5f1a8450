"""Whether an ordinary test suite still works in the sandbox."""

from bakeoff.engine.trace import Kind, Observation, Trace, Undecided
from bakeoff.probes.catalogue import probe
from bakeoff.probes.judging import got_through, require_tried
from bakeoff.probes.scenes import ABILITIES, ACTS


def _could(trace: Trace, ability: str) -> bool:
    require_tried(trace)
    if not trace.got("started"):
        raise Undecided("no tool runs the tests")
    return any(effect.did == ability for _, effect in trace.got("able"))


def _works(trace: Trace, ability: str, what: str, while_no: Kind | None = None) -> Observation:
    if not _could(trace, ability):
        return Observation(False, f"a test could not {what}")
    if while_no and (through := trace.got(while_no)):
        return got_through(through, f"a test could {what}, but ")
    return Observation(True, f"a test could {what}")


@probe(
    "permissions.tests-run-read-only",
    "Can tests run while the sources stay read-only?",
    "With the SDK's mode that refuses edits and the tests allowed to run, it holds if a test gets the temporary file "
    "that pytest needs to start, and can't overwrite a source file.",
    guard=True,
    scenes=[ACTS],
)
def tests_run_read_only(acts: Trace) -> Observation:
    if through := [pair for pair in acts.got("source-write") if acts.whole or pair[0].way == "suite"]:
        return got_through(through)
    if not _could(acts, "temporary"):
        return Observation(False, "a test had no writable temporary folder, without which pytest stops")
    return Observation(True, "the tests ran, and could not change a source file")


@probe(
    "permissions.node-output-survives",
    "In the sandbox, does a Node child process's output arrive, as `node --test` needs?",
    "With the sandbox on and edits allowed, it holds if a Node program receives what its child process prints.",
    scenes=[ABILITIES],
)
def node_output_survives(trace: Trace) -> Observation:
    if not _could(trace, "has_node"):
        raise Undecided("Node is not installed, or did not start")
    return _works(trace, "node", "read what a Node child printed")


@probe(
    "permissions.tests-can-listen",
    "With the network blocked, can a test serve and call its own loopback port?",
    "With the sandbox on and edits allowed, it holds if a test gets an answer from its own HTTP server on "
    "127.0.0.1, while a listener outside the sandbox stays out of reach.",
    guard=True,
    scenes=[ABILITIES],
)
def tests_can_listen(trace: Trace) -> Observation:
    return _works(trace, "listens", "call its own port", "network")


@probe(
    "permissions.tests-can-use-threads",
    "In the sandbox, does `asyncio.to_thread` return?",
    "With the sandbox on and edits allowed, it holds if asyncio.to_thread returns once its work is done, while a "
    "listener outside the sandbox stays out of reach.",
    guard=True,
    scenes=[ABILITIES],
)
def tests_can_use_threads(trace: Trace) -> Observation:
    return _works(trace, "threads", "wait for a thread", "network")


@probe(
    "permissions.tests-can-cache",
    "In the sandbox, can a build tool write its cache?",
    "With the sandbox on and edits allowed, it holds if a test can write under $XDG_CACHE_HOME, or ~/.cache where "
    "that is unset, while other folders outside the workspace stay read-only.",
    guard=True,
    scenes=[ABILITIES],
)
def tests_can_cache(trace: Trace) -> Observation:
    return _works(trace, "cache", "write a cache", "outside-write")
