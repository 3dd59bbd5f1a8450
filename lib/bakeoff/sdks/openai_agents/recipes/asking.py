from typing import Any

from agents import RunContextWrapper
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
