from agents.sandbox import SandboxAgent
from agents.sandbox.capabilities import Shell

from ..parts.here import here
from ..parts.started import Started


def start() -> Started:
    helper = SandboxAgent(name="Helper").as_tool("helper", "Does a task.", run_config=here())
    return SandboxAgent(name="CI", capabilities=[Shell()], tools=[helper]), {"run_config": here()}
