"""The roles for `Workbook.attempt`, from an `Agent`, a `RunConfig` and the keywords of `Runner.run_streamed`."""

from dataclasses import replace
from typing import Any

import agents
from agents.run_config import RunOptions
from agents.sandbox import SandboxAgent

from bakeoff.core.native import calls, only
from bakeoff.sdks.openai_agents.recipes.common import here


def roles(objects: list[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    """With no agent, it is a `SandboxAgent` in the repository. A keyword that the runner lacks is the agent's."""
    agent, config = only(objects, agents.Agent, agents.RunConfig)
    fields, settings = calls(objects, agents, "Agent", "RunConfig")
    options = {name: value for name, value in keywords.items() if name in RunOptions.__annotations__}
    if agent is None:
        agent = SandboxAgent(name="Agent") if fields is None else agents.Agent(name="Agent")
    if changes := (fields or {}) | {name: value for name, value in keywords.items() if name not in options}:
        agent = agent.clone(**changes)
    config = replace(options.get("run_config") or config or agents.RunConfig(), **settings or {})
    config.sandbox = config.sandbox or (here().sandbox if isinstance(agent, SandboxAgent) else None)
    return {"start": lambda: (agent, options | {"run_config": config})}
