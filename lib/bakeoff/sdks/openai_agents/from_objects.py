"""The roles for `Workbook.attempt`, from an `Agent`, a `RunConfig` and the keywords of `Runner.run_streamed`."""

from dataclasses import replace
from typing import Any

import agents
from agents.run_config import RunOptions
from agents.sandbox import SandboxAgent

from bakeoff.core.recipe import one_of_each
from bakeoff.sdks.openai_agents.parts.here import here


def roles(objects: list[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    """With no agent, it is a `SandboxAgent` in the repository. A keyword that the runner lacks is the agent's."""
    agent, config = one_of_each(objects, agents.Agent, agents.RunConfig)
    options = {name: value for name, value in keywords.items() if name in RunOptions.__annotations__}
    agent = agent or SandboxAgent(name="Agent")
    if changes := {name: value for name, value in keywords.items() if name not in options}:
        agent = agent.clone(**changes)
    config = replace(options.get("run_config") or config or agents.RunConfig())
    config.sandbox = config.sandbox or (here().sandbox if isinstance(agent, SandboxAgent) else None)
    return {"start": lambda: (agent, options | {"run_config": config})}
