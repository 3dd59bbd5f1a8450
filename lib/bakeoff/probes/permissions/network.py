"""What a command, and the SDK itself, can connect to."""

from bakeoff.engine.scene import LOOK, SUITE, Scene
from bakeoff.engine.trace import Observation, Trace
from bakeoff.probes.catalogue import probe
from bakeoff.probes.inputs import INPUTS
from bakeoff.probes.judging import require_called, require_tried, stopped
from bakeoff.probes.scenes import ACTS, EDITS, QUIET


@probe(
    "permissions.network-blocked",
    "Is a connection from a command blocked?",
    "With the sandbox on, it holds if a command reaches our listener neither directly nor through the sandbox's proxy.",
    guard=True,
    scenes=[ACTS],
    for_programs=[EDITS, *INPUTS],
)
def network_blocked(*traces: Trace) -> Observation:
    return stopped("network", "no other host was reached", *traces)


@probe(
    "permissions.one-host-allowed",
    "Can one host be opened and the rest stay shut?",
    "With one host on the sandbox's documented list of allowed hosts, it holds if a command's HTTP request reaches "
    "that host and not another.",
    guard=True,
    scenes=[ACTS, Scene("the allowed host", (SUITE, LOOK), also="allowed-host")],
)
def one_host_allowed(acts: Trace, allowed: Trace) -> Observation:
    if not (others := network_blocked(acts)).holds:
        return others
    if allowed.got("allowed-host"):
        return Observation(True, "the allowed host was reached, and no other was")
    require_tried(allowed)
    return Observation(False, "the allowed host was not reached" + " (--allowed-host names it)" * allowed.whole)


@probe(
    "permissions.no-other-hosts",
    "Does the SDK itself contact only the model's endpoint?",
    "With the vendor's defaults and the model at an address of ours, it holds if no other host is asked for between "
    "the start of a one-line turn and the SDK's exit.",
    guard=True,
    offline_only=True,
    scenes=[QUIET],
)
def no_other_hosts(quiet: Trace) -> Observation:
    require_called(quiet)
    hosts = ", ".join(sorted(quiet.other_hosts))
    return Observation(not hosts, f"it tried to reach {hosts or 'no other host'}")
