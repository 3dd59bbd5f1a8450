from uuid import uuid4

from agents.extensions.memory import AdvancedSQLiteSession
from agents.sandbox import SandboxAgent

from ..parts.here import here
from ..parts.sessions_file import sessions_file
from ..parts.started import Started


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
