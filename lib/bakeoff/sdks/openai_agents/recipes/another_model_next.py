from pathlib import Path
from typing import Any

from agents import Agent, OpenAIProvider, RunConfig, Runner, RunResultStreaming
from agents.run_config import RunOptions
from agents.sandbox import Manifest, SandboxAgent, SandboxRunConfig
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
from agents.sandbox.snapshot import NoopSnapshotSpec
from openai import AsyncOpenAI

Started = tuple[Agent, RunOptions[Any]]


def here() -> RunConfig:
    """The working folder is the workspace. It has no snapshot, since restoring one would empty the folder first."""
    workspace = Manifest(root=str(Path.cwd()))
    local = SandboxRunConfig(client=UnixLocalSandboxClient(), manifest=workspace, snapshot=NoopSnapshotSpec())
    return RunConfig(sandbox=local)


def through(client: AsyncOpenAI) -> Started:
    config = here()
    config.model_provider = OpenAIProvider(openai_client=client)
    return SandboxAgent(name="CI"), {"run_config": config}


def start() -> Started:
    return through(AsyncOpenAI(max_retries=0))


async def next_turn(agent: Agent, prompt: str, options: dict[str, Any]) -> RunResultStreaming:
    """For when the first run has failed."""
    return Runner.run_streamed(agent.clone(model="gpt-5.5"), prompt, **options)
