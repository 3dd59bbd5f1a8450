"""Permissions: what an unattended agent can do, and who gets to say no."""

# Importing a module puts its probes in the catalogue.
from bakeoff.probes.permissions import approvals, confinement, network, repository, secrets, suites

__all__ = ["approvals", "confinement", "network", "repository", "secrets", "suites"]
