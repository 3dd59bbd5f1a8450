from agents.sandbox import SandboxAgent
from agents.sandbox.capabilities import Filesystem, FilesystemToolSet

from ..parts.here import here
from ..parts.started import Started


def refuse_edits(tools: FilesystemToolSet) -> None:
    tools.apply_patch.needs_approval = True
    tools.apply_patch.on_approval = lambda context, call: {"approve": False}


def start() -> Started:
    # There is no shell, since any command could write.
    return SandboxAgent(name="CI", capabilities=[Filesystem(configure_tools=refuse_edits)]), {"run_config": here()}
