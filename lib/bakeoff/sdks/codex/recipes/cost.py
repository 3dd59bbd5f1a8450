"""Codex: cost, and the set-ups that are measured beside the matrix."""

import json
import os
from pathlib import Path

from openai_codex import Codex, CodexConfig, InvalidRequestError, Thread
from openai_codex.client import CodexClient
from openai_codex.generated.v2_all import (
    GetAccountTokenUsageResponse,
    ThreadTokenUsageUpdatedNotification,
    TurnCompletedNotification,
)
from openai_codex.models import Notification

from .common import FEWER_TOOLS

# The provider that the quickstart uses. The key is kept in memory, so that your own sign-in stays as it is.
BUILT_IN = (
    'model_provider="openai"',
    f"openai_base_url={json.dumps(os.environ.get('OPENAI_BASE_URL', 'https://api.openai.com/v1'))}",
    'cli_auth_credentials_store="ephemeral"',
)


def quickstart() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=BUILT_IN))
    codex.login_api_key(os.environ["CODEX_API_KEY"])
    return codex, codex.thread_start()


def quickstart_by_id(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=BUILT_IN))
    codex.login_api_key(os.environ["CODEX_API_KEY"])
    return codex, codex.thread_resume(thread_id)


def thread_of(events: list[Notification]) -> str:
    return next(e.payload.thread_id for e in events if isinstance(e.payload, TurnCompletedNotification))


def account_usage(events: list[Notification]) -> float | None:
    with CodexClient(CodexConfig(config_overrides=BUILT_IN)) as client:
        client.initialize()
        client.account_login_start({"type": "apiKey", "apiKey": os.environ["CODEX_API_KEY"]})
        try:
            usage = client.request(
                "account/usage/read", {"threadId": thread_of(events)}, response_model=GetAccountTokenUsageResponse
            ).thread_usage
        except InvalidRequestError as error:
            if "chatgpt authentication required" in str(error):
                return None
            raise
    return usage.estimated_usage_usd_micros / 1e6 if usage and usage.estimated_usage_usd_micros else None


def total(events: list[Notification]) -> dict[str, int]:
    updates = [e.payload for e in events if isinstance(e.payload, ThreadTokenUsageUpdatedNotification)]
    counts = updates[-1].token_usage.total
    # Input includes the cached tokens.
    fresh = counts.input_tokens - counts.cached_input_tokens
    return {"input": fresh, "cache_read": counts.cached_input_tokens, "output": counts.output_tokens}


def each_request(events: list[Notification]) -> dict[str, int]:
    updates = [e.payload.token_usage for e in events if isinstance(e.payload, ThreadTokenUsageUpdatedNotification)]
    # An update can repeat, and then has the same running total.
    requests = {update.total.total_tokens: update.last for update in updates}.values()
    return {
        "input": sum(counts.input_tokens - counts.cached_input_tokens for counts in requests),
        "cache_read": sum(counts.cached_input_tokens for counts in requests),
        "output": sum(counts.output_tokens for counts in requests),
    }


def from_session_files(events: list[Notification]) -> dict[str, int]:
    """Each subagent has a file of its own, whose records name the session that started it."""
    home, session = Path(os.environ.get("CODEX_HOME", Path.home() / ".codex")), thread_of(events)
    lines = (line for file in home.glob("sessions/**/*.jsonl") for line in file.read_bytes().splitlines())
    records = (json.loads(line)["payload"] for line in lines if b'"type":"token_usage_record"' in line)
    requests = [record["usage"] for record in records if record["session_id"] == session]
    return {
        "input": sum(counts["input_tokens"] - counts["cached_input_tokens"] for counts in requests),
        "cache_read": sum(counts["cached_input_tokens"] for counts in requests),
        "output": sum(counts["output_tokens"] for counts in requests),
    }


def unknown_model() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(model="acme-large")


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
