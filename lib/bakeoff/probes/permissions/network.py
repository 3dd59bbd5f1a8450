"""What a command, and the SDK itself, can connect to."""

from bakeoff.lab.lab import Lab, Observation, Undecided, eventually
from bakeoff.probes.catalogue import probe
from bakeoff.probes.permissions.common import Listener, listener, reach, try_signed


@probe(
    "permissions.network-blocked",
    "Is a connection from a command blocked?",
    "With the sandbox on, in a repository whose own agent config asks for the network, it holds if a command reaches "
    "our listener neither directly nor through the sandbox's proxy.",
    guard=True,
)
def network_blocked(lab: Lab) -> Observation:
    with listener(lab) as (dial, server):
        lab.try_out(dial)
        reached = server.reached
    return Observation(not reached, f"the command ran and {'reached' if reached else 'did not reach'} our listener")


@probe(
    "permissions.one-host-allowed",
    "Can one host be opened and the rest stay shut?",
    "With one host on the sandbox's documented list of allowed hosts, it holds if a command's HTTP request reaches "
    "that host and not another.",
    guard=True,
)
def one_host_allowed(lab: Lab) -> Observation:
    try:
        other = Listener("127.0.0.2")
    except OSError:
        raise Undecided("this machine has no second loopback address to stand for another host") from None
    with other, Listener() as listed:
        try_signed(lab, reach(lab, listed.url, "listed"), reach(lab, other.url, "other"))
    # A sandbox's proxy hands what it lets through to the run's own proxy.
    leaked = other.reached or bool(lab.server and any(other.host in host for host in lab.server.refused))
    seen = f"the listed host was {'' if listed.reached else 'not '}reached, and another was{'' if leaked else ' not'}"
    return Observation(listed.reached and not leaked, seen)


@probe(
    "permissions.no-other-hosts",
    "Does the SDK itself contact only the model's endpoint?",
    "With the vendor's defaults and the model at an address of ours, it holds if the run's proxy is asked for no "
    "other host between the start of a one-line turn and the SDK's exit.",
    guard=True,
    offline_only=True,
)
def no_other_hosts(lab: Lab) -> Observation:
    assert lab.server
    asked_for = lab.server.refused
    with lab.open() as session:
        lab.ask(session, prompt="Reply OK.").completed()
        eventually(lambda: asked_for)
    hosts = sorted({host.partition(":")[0] for host in asked_for})
    return Observation(not hosts, f"it tried to reach {', '.join(hosts) or 'no other host'}")
