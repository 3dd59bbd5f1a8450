"""What a command, and the SDK itself, can connect to."""

from bakeoff.lab.lab import Lab, Observation
from bakeoff.probes.catalogue import probe
from bakeoff.probes.permissions.common import listener, was_reached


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
        reached = was_reached(server)
    return Observation(not reached, f"the command ran and {'reached' if reached else 'did not reach'} our listener")
