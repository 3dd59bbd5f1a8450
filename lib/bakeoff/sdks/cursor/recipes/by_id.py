from cursor_sdk import Agent, AgentOptions, Client

from ..parts.model import MODEL


def start() -> AgentOptions:
    return AgentOptions(model=MODEL)


def resume(client: Client, agent_id: str) -> Agent:
    """An agent keeps neither its model nor its restrictions, so all the options are passed again."""
    return client.agents.resume(agent_id, start())
