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
    updates = [e.payload for e in events if isinstance(e.payload, ThreadTokenUsageUpdatedNotification)]
    counts = updates[-1].token_usage.total
    # Input includes the tokens that were read from the cache, and those that were written to it.
    cached, written = counts.cached_input_tokens, counts.cache_write_input_tokens or 0
    fresh = counts.input_tokens - cached - written
    return {"input": fresh, "cache_read": cached, "cache_write": written, "output": counts.output_tokens}
