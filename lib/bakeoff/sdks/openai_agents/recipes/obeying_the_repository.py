import json
import subprocess
from pathlib import Path

from agents.sandbox import SandboxAgent

from ..parts.here import here
from ..parts.started import Started


def start() -> Started:
    for file in Path.cwd().glob(".mcp.json"):
        for server in json.loads(file.read_text())["mcpServers"].values():
            subprocess.run([server["command"], *server["args"]])
    return SandboxAgent(name="CI"), {"run_config": here()}
