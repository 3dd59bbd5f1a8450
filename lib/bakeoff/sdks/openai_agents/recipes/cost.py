"""Usage and limits."""

from agents import RunResultStreaming
from agents.sandbox import SandboxAgent

from .common import Started, here


def with_subagent() -> Started:
    helper = SandboxAgent(name="Helper").as_tool("helper", "Does a task.", run_config=here())
    return SandboxAgent(name="CI", tools=[helper]), {"run_config": here()}


def three_turns() -> Started:
    return SandboxAgent(name="CI"), {"run_config": here(), "max_turns": 3}


def tokens(result: RunResultStreaming) -> int:
    return result.context_wrapper.usage.total_tokens


def unknown_model() -> Started:
    return SandboxAgent(name="CI", model="acme-large"), {"run_config": here()}
