from cursor_sdk import Agent, AgentOptions, Client

from ..parts.model import MODEL


def start() -> AgentOptions:
    return AgentOptions(model=MODEL, tools=["read", "grep", "glob", "ls"])


def resume(client: Client, agent_id: str) -> Agent:
    return client.agents.resume(agent_id, AgentOptions(model=MODEL))
