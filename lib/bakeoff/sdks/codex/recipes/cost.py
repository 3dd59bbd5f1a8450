"""Codex: cost, and the set-ups that are measured beside the matrix."""

import json
from pathlib import Path

from openai_codex import Codex, CodexConfig, Thread
from openai_codex.generated.v2_all import ThreadTokenUsageUpdatedNotification
from openai_codex.models import Notification

from .common import (
    FEWER_TOOLS,
)


def total(events: list[Notification]) -> dict[str, int]:
    updates = [e.payload for e in events if isinstance(e.payload, ThreadTokenUsageUpdatedNotification)]
    counts = updates[-1].token_usage.total
    # Input includes the cached tokens.
    fresh = counts.input_tokens - counts.cached_input_tokens
    return {"input": fresh, "cache_read": counts.cached_input_tokens, "output": counts.output_tokens}


def since_last_turn(events: list[Notification]) -> dict[str, int]:
    totals, saved = total(events), Path("thread.usage.json")
    earlier = json.loads(saved.read_text()) if saved.exists() else {}
    saved.write_text(json.dumps(totals))
    return {name: count - earlier.get(name, 0) for name, count in totals.items()}


def uncached(events: list[Notification]) -> int:
    return total(events)["input"] + total(events)["output"]


def capped() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                "features.rollout_budget={enabled=true,limit_tokens=25000,reminder_at_remaining_tokens=[1000]}",
            )
        )
    )
    return codex, codex.thread_start()


def budgeted() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                "features.rollout_budget={enabled=true,limit_tokens=16000,reminder_at_remaining_tokens=[1000]}",
            )
        )
    )
    return codex, codex.thread_start()


def trimmed() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                *FEWER_TOOLS,
                "skills.include_instructions=false",
            )
        )
    )
    return codex, codex.thread_start(base_instructions="You triage CI failures.")
