from pathlib import Path
from typing import Any
from uuid import uuid4

from agents import Agent, RunConfig, SQLiteSession
from agents.run_config import RunOptions
from agents.sandbox import Manifest, SandboxAgent, SandboxRunConfig
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
from agents.sandbox.snapshot import NoopSnapshotSpec

Started = tuple[Agent, RunOptions[Any]]


def here() -> RunConfig:
    """The working folder is the workspace. It has no snapshot, since restoring one would empty the folder first."""
    workspace = Manifest(root=str(Path.cwd()))
    local = SandboxRunConfig(client=UnixLocalSandboxClient(), manifest=workspace, snapshot=NoopSnapshotSpec())
    return RunConfig(sandbox=local)


def sessions_file() -> Path:
    return Path.home() / ".ci-agent-sessions.db"


def stored() -> SQLiteSession:
    return SQLiteSession(str(uuid4()), sessions_file())


def start() -> Started:
    return SandboxAgent(name="CI"), {"run_config": here(), "session": stored()}


async def resume(session_id: str) -> Started:
    session = SQLiteSession(session_id, sessions_file())
    if not await session.get_items(limit=1):
        raise LookupError(f"There is no session {session_id}.")
    return SandboxAgent(name="CI"), {"run_config": here(), "session": session}
