from cursor_sdk import Agent, AgentOptions, Client

from ..parts.model import MODEL


def start() -> AgentOptions:
    return AgentOptions(model=MODEL)


def resume(client: Client, agent_id: str) -> Agent:
    return client.agents.create(AgentOptions(model=MODEL))
