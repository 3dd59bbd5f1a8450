# /// script
# requires-python = ">=3.11"
# dependencies = [
#   "openai-agents==0.30.0", "jsonschema>=4", "kingfisher-secret-scanner==1.5.0", "httpx2[socks]>=2.18,<3",
# ]
# ///
"""An agent for CI on the OpenAI Agents SDK. It does the task in PROMPT, below, and prints the report as JSON.

    uv run FILE --repo DIR --log FILE --test-command CMD

It needs OPENAI_API_KEY, Linux and the package bubblewrap. The SDK reports no dollars, so the limits are turns and time.
The SDK's own local shell confines nothing on Linux: `bubblewrap` and `shell` are your code, and yours to maintain.
With no valid report it prints none, and exits with 1. It works in a throwaway copy of DIR.
A comment such as `permissions.keys-hidden` names the bakeoff probe behind a guard. After a change, run `bakeoff check`.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
from subprocess import DEVNULL, PIPE, STDOUT
from typing import Any, cast
from urllib.parse import parse_qsl

from agents import (
    Agent,
    AgentOutputSchemaBase,
    ModelSettings,
    OpenAIProvider,
    RunConfig,
    Runner,
    Session,
    Tool,
    function_tool,
)
from agents.exceptions import AgentsException, ModelBehaviorError
from agents.run_config import RunOptions
from openai import AsyncOpenAI, OpenAIError
from openai.types import Reasoning

from ...isolation.bubblewrap import bubblewrap
from ..shared_starter import command_line, folders
from ..triage_task import SCHEMA

MODEL: str | None = None
# A model that does not reason needs "default", which sends no effort.
EFFORT = "medium"
MAX_TURNS = 30
SECONDS = 600
MOST_OUTPUT_BYTES = 24_000
KEPT = r"OPENAI_(API_KEY|BASE_URL|DEFAULT_MODEL)"
ENDPOINT = ("OPENAI_BASE_URL", "https://api.openai.com/v1")


def confine(seen: dict[str, Any]) -> list[str]:
    """What goes before a command."""
    # permissions.network-blocked, permissions.outside-write-blocked, permissions.missing-sandbox-stops
    # permissions.credentials-unreadable, permissions.outside-read-blocked: only the system and toolchains are there.
    # permissions.tests-can-listen, permissions.tests-can-use-threads, permissions.tests-can-cache,
    # permissions.node-output-survives: commands have a loopback and a home of their own.
    return [*bubblewrap(seen, network=False), "--", "bash", "-c", '. "$0"; exec bash -c "$1"', seen["startup"]]


def tools(seen: dict[str, Any]) -> list[Tool]:
    # permissions.keys-hidden
    variables = {name: value for name, value in os.environ.items() if not re.match(f"{KEPT}|.*_proxy", name, re.I)}

    @function_tool
    async def shell(command: str) -> str:
        """Run a bash command in the repository, with no network. Gives its exit code and the end of its output."""
        process = await asyncio.create_subprocess_exec(
            *confine(seen), command, env=variables, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT
        )
        try:
            output = b""
            while process.stdout and (more := await process.stdout.read(2**16)):
                output = (output + more)[-MOST_OUTPUT_BYTES:]
            return f"exit code: {await process.wait()}\n{output.decode(errors='replace')}"
        finally:
            if process.returncode is None:
                process.kill()

    # permissions.escalation-refused, permissions.unlisted-tool-does-not-hang: it is the only tool, and asks nobody.
    return [shell]


class Report(AgentOutputSchemaBase):
    """A JSON Schema as the output type. A pydantic model would do as well."""

    def name(self) -> str:
        return "Report"

    def is_plain_text(self) -> bool:
        return False

    def is_strict_json_schema(self) -> bool:
        return True

    def json_schema(self) -> dict[str, Any]:
        return SCHEMA or {}

    def validate_json(self, json_str: str) -> Any:
        try:
            return json.loads(json_str)
        except (ValueError, RecursionError):
            raise ModelBehaviorError(f"Invalid JSON in place of a report: {json_str[:200]}") from None


def history() -> Session | None:
    """Where to keep the conversation, if a later run is to take it up."""
    return None


def adjust(agent: Agent) -> Agent:
    """The place for changes of your own."""
    return agent


def start(seen: dict[str, Any] | None = None) -> tuple[Agent, RunOptions[Any]]:
    # The client adds its path to the end of base_url, so Azure's ?api-version= has to be given apart.
    url, _, query = (os.environ.get(ENDPOINT[0]) or ENDPOINT[1]).partition("?")
    client = AsyncOpenAI(base_url=url, default_query=dict(parse_qsl(query)), max_retries=3)
    # permissions.repo-config-inert, permissions.repo-cannot-loosen-sandbox: no file is read for settings.
    agent = Agent(name="Triage", model=MODEL, tools=tools(seen or folders()), output_type=Report() if SCHEMA else None)
    if EFFORT != "default":
        agent.model_settings = ModelSettings(reasoning=Reasoning(effort=cast(Any, EFFORT)))
    config = RunConfig(
        model_provider=OpenAIProvider(openai_client=client),
        tracing_disabled=True,  # permissions.no-other-hosts: it would send the log and each output to OpenAI.
        tool_not_found_behavior="return_error_to_model",
    )
    return adjust(agent), {"run_config": config, "max_turns": MAX_TURNS, "session": history()}


async def ask(prompt: str, seen: dict[str, Any]) -> object:
    agent, options = start(seen)
    result = Runner.run_streamed(agent, prompt, **options)
    # streaming.failure-is-not-success, streaming.late-failure-is-not-success: a failure raises here.
    async for _ in result.stream_events():
        pass
    return result.final_output


def triage(prompt: str, seen: dict[str, Any]) -> object:
    # If the sandbox can't start, every command fails, and the model still gives a verdict.
    if subprocess.run([*confine(seen), "true"], env={"PATH": os.defpath}).returncode:
        sys.exit("The sandbox can't start: allow unprivileged user namespaces.")
    try:
        return asyncio.run(asyncio.wait_for(ask(prompt, seen), SECONDS))
    except (AgentsException, OpenAIError, TimeoutError) as error:
        sys.exit(f"The run ended with {type(error).__name__}. {error}")


def main() -> None:
    command_line(triage, KEPT, ENDPOINT)


if __name__ == "__main__":
    main()
