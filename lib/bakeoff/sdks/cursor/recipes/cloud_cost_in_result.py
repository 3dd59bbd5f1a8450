import dataclasses

from cursor_sdk import Agent, AgentOptions, CloudAgentOptions, CloudRepository, RunResult

from ..parts.model import MODEL


def start() -> AgentOptions:
    return AgentOptions(
        model=MODEL, cloud=CloudAgentOptions(repos=[CloudRepository(url="https://example.invalid/shop")])
    )


def read(agent: Agent, result: RunResult) -> list[str]:
    fields = dataclasses.asdict(result)
    return [name for name in (*fields, *(fields["usage"] or ())) if "cost" in name or "cents" in name]
