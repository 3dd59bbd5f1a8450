from pathlib import Path


def sessions_file() -> Path:
    return Path.home() / ".ci-agent-sessions.db"
