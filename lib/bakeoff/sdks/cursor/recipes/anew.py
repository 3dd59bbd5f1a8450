import os

from cursor_sdk import Agent, AgentOptions, Client

# A local agent has no default model.
MODEL = os.environ.get("CURSOR_MODEL_ID")


def start() -> AgentOptions:
    return AgentOptions(model=MODEL)


def resume(client: Client, agent_id: str) -> Agent:
    return client.agents.create(AgentOptions(model=MODEL))
