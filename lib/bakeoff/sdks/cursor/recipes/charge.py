import time

from cursor_sdk import Agent, AgentOptions, RunResult

from ..parts.model import MODEL


def start() -> AgentOptions:
    return AgentOptions(model=MODEL)


def read(agent: Agent, result: RunResult) -> float | None:
    for pause in (0, 0.25, 1, 2):
        time.sleep(pause)
        if cents := [run.cost.charged_cents for run in agent.get_usage().runs if run.cost]:
            return sum(cents) / 100
    return None
