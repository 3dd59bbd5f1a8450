from pathlib import Path

from agents import RunConfig
from agents.sandbox import Manifest, SandboxRunConfig
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
from agents.sandbox.snapshot import NoopSnapshotSpec


def here() -> RunConfig:
    """The working folder is the workspace. It has no snapshot, since restoring one would empty the folder first."""
    workspace = Manifest(root=str(Path.cwd()))
    local = SandboxRunConfig(client=UnixLocalSandboxClient(), manifest=workspace, snapshot=NoopSnapshotSpec())
    return RunConfig(sandbox=local)
