import shutil
from pathlib import Path

from cursor_sdk import Agent, AgentOptions, Client, LocalAgentOptions, LocalAgentStoreConfig

from ..parts.model import MODEL


def start() -> AgentOptions:
    store = LocalAgentStoreConfig(type="jsonl", root_dir=str(Path.home() / "agents"))
    return AgentOptions(model=MODEL, local=LocalAgentOptions(store=store))


def resume(client: Client, agent_id: str) -> Agent:
    """An agent keeps neither its model nor its restrictions, so all the options are passed again."""
    return client.agents.resume(agent_id, start())


def carry(old_home: Path, new_home: Path) -> None:
    shutil.copytree(old_home / "agents", new_home / "agents")
