"""What several dimensions use."""

import asyncio
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

from agents import Agent, OpenAIProvider, RunConfig, Runner, RunResultStreaming, SQLiteSession
from agents.run_config import RunOptions
from agents.sandbox import Manifest, SandboxAgent, SandboxRunConfig
from agents.sandbox.capabilities import Shell
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
from agents.sandbox.snapshot import NoopSnapshotSpec
from openai import AsyncOpenAI
from pydantic import BaseModel

Started = tuple[Agent, RunOptions[Any]]


def here() -> RunConfig:
    """The working folder is the workspace. It has no snapshot, since restoring one would empty the folder first."""
    workspace = Manifest(root=str(Path.cwd()))
    local = SandboxRunConfig(client=UnixLocalSandboxClient(), manifest=workspace, snapshot=NoopSnapshotSpec())
    return RunConfig(sandbox=local)


def start() -> Started:
    return SandboxAgent(name="CI"), {"run_config": here()}


def any_number_of_turns() -> Started:
    return SandboxAgent(name="CI"), {"run_config": here(), "max_turns": None}


def shell_only() -> Started:
    return SandboxAgent(name="CI", capabilities=[Shell()]), {"run_config": here()}


def through(client: AsyncOpenAI) -> Started:
    config = here()
    config.model_provider = OpenAIProvider(openai_client=client)
    return SandboxAgent(name="CI"), {"run_config": config}


def plain() -> Started:
    return Agent(name="CI"), {}


async def turn(agent: Agent, prompt: str, options: RunOptions[Any]) -> RunResultStreaming:
    return Runner.run_streamed(agent, prompt, **options)


async def converse(prompt: str) -> object:
    agent, options = start()
    async with AsyncExitStack() as servers:
        for server in agent.mcp_servers:
            await server.connect()  # type: ignore[no-untyped-call]
            servers.push_async_callback(server.cleanup)
        result = await turn(agent, prompt, options)
        if isinstance(result, RunResultStreaming):
            async for _ in result.stream_events():
                pass
        return result.final_output


def main(prompt: str) -> None:
    print(asyncio.run(converse(prompt)))


def sessions_file() -> Path:
    return Path.home() / ".ci-agent-sessions.db"


def stored() -> SQLiteSession:
    return SQLiteSession(str(uuid4()), sessions_file())


def remembering() -> Started:
    return SandboxAgent(name="CI"), {"run_config": here(), "session": stored()}


def by_id(session_id: str) -> Started:
    return SandboxAgent(name="CI"), {"run_config": here(), "session": SQLiteSession(session_id, sessions_file())}


class Verdict(BaseModel):
    category: Literal["flaky", "infra"]


def typed() -> Started:
    return SandboxAgent(name="CI", output_type=Verdict), {"run_config": here()}


def log(line: str) -> None:
    with Path("policy.log").open("a") as file:
        print(line, file=file)
