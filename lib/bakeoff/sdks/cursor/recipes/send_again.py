import time

from cursor_sdk import Agent, AgentOptions, RateLimitError, Run

from ..parts.model import MODEL


def start() -> AgentOptions:
    return AgentOptions(model=MODEL)


def turn(agent: Agent, prompt: str) -> Run:
    try:
        return agent.send(prompt)
    except RateLimitError as error:
        time.sleep(float(error.retry_after or 1))
        return agent.send(prompt)
