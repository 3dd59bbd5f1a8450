"""Claude: streaming."""

import json
import os
import shlex
import tempfile
from importlib import resources
from pathlib import Path

from claude_agent_sdk import AssistantMessage, ClaudeAgentOptions, ClaudeSDKClient, Message, TextBlock

from .common import result_of


def streaming_shell() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(include_partial_messages=True, allowed_tools=["Bash"])


def small_buffer() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(allowed_tools=["Bash"], max_buffer_size=1000)


async def interrupt(client: ClaudeSDKClient) -> None:
    await client.interrupt()


def no_retries() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(env={"CLAUDE_CODE_MAX_RETRIES": "0"})


def subtype(messages: list[Message]) -> bool:
    """Whether the turn failed."""
    return result_of(messages).subtype != "success"


def is_error(messages: list[Message]) -> bool:
    """Whether the turn failed."""
    return result_of(messages).is_error


def last_error(messages: list[Message]) -> bool:
    """Whether the turn failed."""
    replies = [m for m in messages if isinstance(m, AssistantMessage)]
    return result_of(messages).is_error or any(reply.error for reply in replies[-1:])


def dying_with_python() -> ClaudeAgentOptions:
    cli = shlex.quote(str(resources.files("claude_agent_sdk") / "_bundled" / "claude"))
    with tempfile.NamedTemporaryFile("w", suffix=".sh", delete=False) as launcher:
        # The signal comes when the thread that connected ends. TERM lets the CLI end its commands first.
        launcher.write(f'#!/bin/sh\nexec setpriv --pdeathsig TERM {cli} "$@"\n')
    Path(launcher.name).chmod(0o700)
    return ClaudeAgentOptions(allowed_tools=["Bash"], cli_path=launcher.name)


def idle_timeout() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(env={"CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS": "10000"})


def structured_output(messages: list[Message]) -> object:
    return result_of(messages).structured_output


def first_text(messages: list[Message]) -> object:
    blocks = (block for m in messages if isinstance(m, AssistantMessage) for block in m.content)
    return json.loads(next(block.text for block in blocks if isinstance(block, TextBlock)))


def exporting() -> ClaudeAgentOptions:
    options = ClaudeAgentOptions()
    if collector := os.environ.get("COLLECTOR_URL"):
        options.env = {
            "CLAUDE_CODE_ENABLE_TELEMETRY": "1",
            "OTEL_LOGS_EXPORTER": "otlp",
            "OTEL_EXPORTER_OTLP_PROTOCOL": "http/json",
            "OTEL_EXPORTER_OTLP_ENDPOINT": collector,
        }
    return options
