import json
import sqlite3
from typing import Any, cast

from claude_agent_sdk import ClaudeAgentOptions, SessionKey, SessionStore, SessionStoreEntry

# It stands for a database that every runner can reach.
DATABASE = sqlite3.connect("sessions.db", isolation_level=None, check_same_thread=False)
DATABASE.execute("CREATE TABLE IF NOT EXISTS entries (session, part, entry)")


class Store:
    async def append(self, key: SessionKey, entries: list[SessionStoreEntry]) -> None:
        rows = [(key["session_id"], key.get("subpath", ""), json.dumps(entry)) for entry in entries]
        DATABASE.executemany("INSERT INTO entries VALUES (?, ?, ?)", rows)

    async def load(self, key: SessionKey) -> list[Any] | None:
        query = "SELECT entry FROM entries WHERE session = ? AND part = ? ORDER BY rowid"
        rows = DATABASE.execute(query, (key["session_id"], key.get("subpath", "")))
        return [json.loads(entry) for (entry,) in rows] or None


def start() -> ClaudeAgentOptions:
    # The interface's other methods are optional.
    return ClaudeAgentOptions(session_store=cast(SessionStore, Store()))


def resume(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(session_store=cast(SessionStore, Store()), resume=session_id)
