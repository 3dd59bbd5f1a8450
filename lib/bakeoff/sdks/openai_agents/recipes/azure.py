import os
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from agents import Agent, OpenAIProvider, RunConfig
from agents.run_config import RunOptions
from agents.sandbox import Manifest, SandboxAgent, SandboxRunConfig
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
from agents.sandbox.snapshot import NoopSnapshotSpec
from openai import AsyncAzureOpenAI, AsyncOpenAI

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
    address, key = urljoin(os.environ["OPENAI_BASE_URL"], "/"), os.environ["OPENAI_API_KEY"]
    return through(AsyncAzureOpenAI(azure_endpoint=address, api_key=key, api_version="2025-04-01-preview"))
