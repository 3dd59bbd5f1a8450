from pathlib import Path
from typing import Any

from agents import Agent, ModelSettings, RunConfig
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
    return SandboxAgent(name="CI", model_settings=ModelSettings(timeout=1.5)), {"run_config": here()}
