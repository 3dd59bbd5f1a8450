import shlex
import tempfile
from importlib import resources
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    cli = shlex.quote(str(resources.files("claude_agent_sdk") / "_bundled" / "claude"))
    with tempfile.NamedTemporaryFile("w", suffix=".sh", delete=False) as launcher:
        # The signal comes when the thread that connected ends. TERM lets the CLI end its commands first.
        launcher.write(f'#!/bin/sh\nexec setpriv --pdeathsig TERM {cli} "$@"\n')
    Path(launcher.name).chmod(0o700)
    return ClaudeAgentOptions(allowed_tools=["Bash"], cli_path=launcher.name)
