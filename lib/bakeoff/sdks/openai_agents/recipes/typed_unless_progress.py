from pathlib import Path
from typing import Any, Literal

from agents import Agent, MessageOutputItem, RunConfig, RunResultStreaming
from agents.run_config import RunOptions
from agents.sandbox import Manifest, SandboxAgent, SandboxRunConfig
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
from agents.sandbox.snapshot import NoopSnapshotSpec
from pydantic import BaseModel

Started = tuple[Agent, RunOptions[Any]]


class Verdict(BaseModel):
    category: Literal["flaky", "infra"]


def here() -> RunConfig:
    """The working folder is the workspace. It has no snapshot, since restoring one would empty the folder first."""
    workspace = Manifest(root=str(Path.cwd()))
    local = SandboxRunConfig(client=UnixLocalSandboxClient(), manifest=workspace, snapshot=NoopSnapshotSpec())
    return RunConfig(sandbox=local)


def start() -> Started:
    return SandboxAgent(name="CI", output_type=Verdict), {"run_config": here()}


def read(result: RunResultStreaming) -> dict[str, Any] | None:
    """The report, unless the last message was marked as progress."""
    messages = [item.raw_item for item in result.new_items if isinstance(item, MessageOutputItem)]
    return result.final_output.model_dump() if result.final_output and messages[-1].phase != "commentary" else None
