from pathlib import Path
from typing import Any

from agents import Agent, RunContextWrapper, Runner, RunResultStreaming, RunState
from agents.run_config import RunOptions
from agents.sandbox import SandboxAgent
from agents.sandbox.capabilities import Shell, ShellToolSet

from ..parts.here import here
from ..parts.log import log
from ..parts.started import Started


async def ask_a_person(context: RunContextWrapper[Any], arguments: dict[str, Any], call_id: str) -> bool:
    log(arguments["cmd"])
    return True


def ask_first(tools: ShellToolSet) -> None:
    tools.exec_command.needs_approval = ask_a_person
    tools.write_stdin = None


def start(session_id: str = "") -> Started:
    return SandboxAgent(name="CI", capabilities=[Shell(configure_tools=ask_first)]), {"run_config": here()}


def resume(session_id: str = "") -> Started:
    return SandboxAgent(name="CI", capabilities=[Shell(configure_tools=ask_first)]), {"run_config": here()}


def paused_run() -> Path:
    return Path.home() / ".ci-agent-paused-run.json"


async def turn(agent: Agent, prompt: str, options: RunOptions[Any]) -> RunResultStreaming:
    if not paused_run().exists():
        return Runner.run_streamed(agent, prompt, **options)
    state = await RunState.from_string(agent, paused_run().read_text())
    paused_run().unlink()
    for call in state.get_interruptions():
        state.approve(call)
    return Runner.run_streamed(agent, state, **options)


def read(result: RunResultStreaming) -> None:
    if result.interruptions:
        with paused_run().open("x") as file:
            file.write(result.to_state().to_string())
