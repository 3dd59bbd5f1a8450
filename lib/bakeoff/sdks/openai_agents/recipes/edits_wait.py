from agents import RunResultStreaming
from agents.sandbox import SandboxAgent
from agents.sandbox.capabilities import Filesystem, FilesystemToolSet, Shell

from ..parts.here import here
from ..parts.started import Started


def ask_first(tools: FilesystemToolSet) -> None:
    tools.apply_patch.needs_approval = True


def start() -> Started:
    return SandboxAgent(name="CI", capabilities=[Shell(), Filesystem(configure_tools=ask_first)]), {
        "run_config": here()
    }


def read(result: RunResultStreaming) -> list[str | None]:
    """The calls that were not made, for want of an approval."""
    return [call.name for call in result.interruptions]
