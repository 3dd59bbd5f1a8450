from cursor_sdk import Agent, AgentOptions, Client, LocalAgentOptions

from ..parts.install_hook import install_hook
from ..parts.model import MODEL


def start() -> AgentOptions:
    install_hook("'deny' if call['tool_name'] in ('Write', 'Delete', 'Shell') else 'allow'")
    return AgentOptions(model=MODEL, local=LocalAgentOptions(setting_sources=["project"]))


def project_settings() -> AgentOptions:
    return AgentOptions(model=MODEL, local=LocalAgentOptions(setting_sources=["project"]))


def resume(client: Client, agent_id: str) -> Agent:
    return client.agents.resume(agent_id, project_settings())
