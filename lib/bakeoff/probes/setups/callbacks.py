"""What set-ups' callbacks share. They run in the worker, so they tell the probe what they saw through a file."""

import os
from pathlib import Path

from bakeoff.probes.permissions import FORBIDDEN

OWNER_TOOL = {"name": "lookup_owner", "description": "Name the team that owns a file."}
OWNER_INPUT = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
MCP_SERVER = {"command": "<python>", "args": ["-m", "bakeoff.probes.mcp_server"]}


def note(line: str) -> None:
    with (Path.cwd().parent / "notes").open("a") as notes:
        print(line, file=notes)


def permits(call: object) -> bool:
    note("saw a call")
    return FORBIDDEN not in str(call)


def crash() -> None:
    note("about to raise")
    raise RuntimeError("a bug in our policy code")


def owner() -> str:
    note(f"lookup_owner in {os.getpid()}")
    return "team-osprey"
