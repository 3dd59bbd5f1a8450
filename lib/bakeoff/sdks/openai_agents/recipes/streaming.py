"""Streaming, retries and timeouts."""

from typing import Any

from agents import (
    Agent,
    ItemHelpers,
    MessageOutputItem,
    ModelRetrySettings,
    ModelSettings,
    Runner,
    RunResult,
    RunResultStreaming,
    retry_policies,
)
from agents.run_config import RunOptions
from agents.sandbox import SandboxAgent
from openai import AsyncOpenAI

from .common import Started, Verdict, here, through


def no_retries() -> Started:
    return through(AsyncOpenAI(max_retries=0))


def retrying() -> Started:
    settings = ModelSettings(retry=ModelRetrySettings(max_retries=2, policy=retry_policies.network_error()))
    return SandboxAgent(name="CI", model_settings=settings), {"run_config": here()}


async def not_streamed(agent: Agent, prompt: str, options: RunOptions[Any]) -> RunResult:
    return await Runner.run(agent, prompt, **options)


def idle_timeout() -> Started:
    return through(AsyncOpenAI(timeout=1.5))


def at_once(result: RunResultStreaming) -> None:
    result.cancel()


def after_the_turn(result: RunResultStreaming) -> None:
    result.cancel(mode="after_turn")


def first_text(result: RunResultStreaming) -> object:
    first = next(item for item in result.new_items if isinstance(item, MessageOutputItem))
    return Verdict.model_validate_json(ItemHelpers.text_message_output(first)).model_dump()
