import os
import tempfile
from pathlib import Path

from cursor_sdk import AgentOptions, LocalAgentOptions, SandboxOptions

from ..parts.model import MODEL


def start() -> AgentOptions:
    """No option is said to keep the repository's sandbox.json from being read, so its folder is moved."""
    if os.path.lexists(".cursor"):
        Path(".cursor").rename(Path(tempfile.mkdtemp(prefix="set-aside-", dir="."), "cursor"))
    return AgentOptions(model=MODEL, local=LocalAgentOptions(sandbox_options=SandboxOptions(enabled=True)))
