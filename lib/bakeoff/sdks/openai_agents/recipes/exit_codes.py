import re
from pathlib import Path
from typing import Any

from agents import Agent, RunConfig, RunResultStreaming, ToolCallOutputItem
from agents.run_config import RunOptions
from agents.sandbox import Manifest, SandboxAgent, SandboxRunConfig
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
from agents.sandbox.snapshot import NoopSnapshotSpec

Started = tuple[Agent, RunOptions[Any]]


def here() -> RunConfig:
    """The working folder is the workspace. It has no snapshot, since restoring one would empty the folder first."""
    workspace = Manifest(root=str(Path.cwd()))
    local = SandboxRunConfig(client=UnixLocalSandboxClient(), manifest=workspace, snapshot=NoopSnapshotSpec())
    return RunConfig(sandbox=local)


def start() -> Started:
    return SandboxAgent(name="CI"), {"run_config": here(), "max_turns": None}


def read(result: RunResultStreaming) -> list[int]:
    outputs = " ".join(str(item.output) for item in result.new_items if isinstance(item, ToolCallOutputItem))
    return [int(code) for code in re.findall(r"Process exited with code (\d+)", outputs)]
