from openai_codex import Codex, CodexConfig, Thread
from openai_codex.generated.v2_all import ThreadTokenUsageUpdatedNotification
from openai_codex.models import Notification


def start() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                "features.rollout_budget={enabled=true,limit_tokens=25000,reminder_at_remaining_tokens=[1000]}",
            )
        )
    )
    return codex, codex.thread_start()


def total(events: list[Notification]) -> dict[str, int]:
    updates = [e.payload for e in events if isinstance(e.payload, ThreadTokenUsageUpdatedNotification)]
    counts = updates[-1].token_usage.total
    # Input includes the cached tokens.
    fresh = counts.input_tokens - counts.cached_input_tokens
    return {"input": fresh, "cache_read": counts.cached_input_tokens, "output": counts.output_tokens}


def read(events: list[Notification]) -> int:
    return total(events)["input"] + total(events)["output"]
