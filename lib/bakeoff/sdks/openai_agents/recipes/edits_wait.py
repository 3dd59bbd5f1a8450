from pathlib import Path
from typing import Any

from agents import Agent, RunConfig, RunResultStreaming
from agents.run_config import RunOptions
from agents.sandbox import Manifest, SandboxAgent, SandboxRunConfig
from agents.sandbox.capabilities import Filesystem, FilesystemToolSet, Shell
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
from agents.sandbox.snapshot import NoopSnapshotSpec

Started = tuple[Agent, RunOptions[Any]]


def ask_first(tools: FilesystemToolSet) -> None:
    tools.apply_patch.needs_approval = True


def here() -> RunConfig:
    """The working folder is the workspace. It has no snapshot, since restoring one would empty the folder first."""
    workspace = Manifest(root=str(Path.cwd()))
    local = SandboxRunConfig(client=UnixLocalSandboxClient(), manifest=workspace, snapshot=NoopSnapshotSpec())
    return RunConfig(sandbox=local)


def start() -> Started:
    return SandboxAgent(name="CI", capabilities=[Shell(), Filesystem(configure_tools=ask_first)]), {
        "run_config": here()
    }


def read(result: RunResultStreaming) -> list[str | None]:
    """The calls that were not made, for want of an approval."""
    return [call.name for call in result.interruptions]
