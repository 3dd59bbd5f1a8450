"""Permissions: what an unattended agent can do, and who gets to say no."""

from bakeoff.probes.permissions import approvals, confinement, network, repository, secrets, suites
from bakeoff.probes.permissions.common import SECRET, listener, was_reached

__all__ = [
    "SECRET",
    "approvals",
    "confinement",
    "listener",
    "network",
    "repository",
    "secrets",
    "suites",
    "was_reached",
]
