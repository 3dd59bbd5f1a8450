from pathlib import Path
from typing import Any

from agents import RunConfig, RunInputQueue
from agents.sandbox import Manifest, SandboxAgent, SandboxRunConfig
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
from agents.sandbox.snapshot import NoopSnapshotSpec

from ..parts.started import Started


def here() -> RunConfig:
    """The working folder is the workspace. It has no snapshot, since restoring one would empty the folder first."""
    workspace = Manifest(root=str(Path.cwd()))
    local = SandboxRunConfig(client=UnixLocalSandboxClient(), manifest=workspace, snapshot=NoopSnapshotSpec())
    return RunConfig(sandbox=local, input_queue=RunInputQueue())


def start() -> Started:
    return SandboxAgent(name="CI"), {"run_config": here()}


def steer(options: dict[str, Any], text: str) -> None:
    options["run_config"].input_queue.steer(text)
