from openai_codex import Codex, Thread
from openai_codex.generated.v2_all import ThreadTokenUsageUpdatedNotification
from openai_codex.models import Notification


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start()


def resume(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_resume(
        thread_id,
    )


def read(events: list[Notification]) -> dict[str, int]:
    updates = [e.payload.token_usage for e in events if isinstance(e.payload, ThreadTokenUsageUpdatedNotification)]
    # An update can repeat, and then has the same running total.
    requests = {update.total.total_tokens: update.last for update in updates}.values()
    cached = sum(counts.cached_input_tokens for counts in requests)
    written = sum(counts.cache_write_input_tokens or 0 for counts in requests)
    fresh = sum(counts.input_tokens for counts in requests) - cached - written
    output = sum(counts.output_tokens for counts in requests)
    return {"input": fresh, "cache_read": cached, "cache_write": written, "output": output}
