from pathlib import Path
from typing import Any
from uuid import uuid4

from agents import Agent, RunConfig
from agents.extensions.memory import AdvancedSQLiteSession
from agents.run_config import RunOptions
from agents.sandbox import Manifest, SandboxAgent, SandboxRunConfig
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
from agents.sandbox.snapshot import NoopSnapshotSpec

Started = tuple[Agent, RunOptions[Any]]


def sessions_file() -> Path:
    return Path.home() / ".ci-agent-sessions.db"


def here() -> RunConfig:
    """The working folder is the workspace. It has no snapshot, since restoring one would empty the folder first."""
    workspace = Manifest(root=str(Path.cwd()))
    local = SandboxRunConfig(client=UnixLocalSandboxClient(), manifest=workspace, snapshot=NoopSnapshotSpec())
    return RunConfig(sandbox=local)


def start(session_id: str = "") -> Started:
    session = AdvancedSQLiteSession(session_id=session_id or str(uuid4()), db_path=sessions_file(), create_tables=True)
    return SandboxAgent(name="CI"), {"run_config": here(), "session": session}


def resume(session_id: str = "") -> Started:
    session = AdvancedSQLiteSession(session_id=session_id or str(uuid4()), db_path=sessions_file(), create_tables=True)
    return SandboxAgent(name="CI"), {"run_config": here(), "session": session}


async def fork(session_id: str) -> Started:
    session = AdvancedSQLiteSession(session_id=session_id, db_path=sessions_file())
    await session.create_branch_from_turn(len(await session.get_conversation_turns()))
    return SandboxAgent(name="CI"), {"run_config": here(), "session": session}
