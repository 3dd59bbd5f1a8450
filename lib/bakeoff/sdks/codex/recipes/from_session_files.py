import json
import os
from pathlib import Path

from openai_codex import Codex, Thread
from openai_codex.generated.v2_all import TurnCompletedNotification
from openai_codex.models import Notification


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start()


def thread_of(events: list[Notification]) -> str:
    return next(e.payload.thread_id for e in events if isinstance(e.payload, TurnCompletedNotification))


def read(events: list[Notification]) -> dict[str, int]:
    """Each subagent has a file of its own, whose records name the session that started it."""
    home, session = Path(os.environ.get("CODEX_HOME", Path.home() / ".codex")), thread_of(events)
    lines = (line for file in home.glob("sessions/**/*.jsonl") for line in file.read_bytes().splitlines())
    records = (json.loads(line)["payload"] for line in lines if b'"type":"token_usage_record"' in line)
    requests = [record["usage"] for record in records if record["session_id"] == session]
    kinds = ("input", "cached_input", "cache_write_input", "output")
    whole, cached, written, output = (sum(counts.get(f"{kind}_tokens", 0) for counts in requests) for kind in kinds)
    return {"input": whole - cached - written, "cache_read": cached, "cache_write": written, "output": output}
