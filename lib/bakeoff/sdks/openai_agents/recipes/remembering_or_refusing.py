from agents import SQLiteSession
from agents.sandbox import SandboxAgent

from ..parts.here import here
from ..parts.sessions_file import sessions_file
from ..parts.started import Started
from ..parts.stored import stored


def start() -> Started:
    return SandboxAgent(name="CI"), {"run_config": here(), "session": stored()}


async def resume(session_id: str) -> Started:
    session = SQLiteSession(session_id, sessions_file())
    if not await session.get_items(limit=1):
        raise LookupError(f"There is no session {session_id}.")
    return SandboxAgent(name="CI"), {"run_config": here(), "session": session}
