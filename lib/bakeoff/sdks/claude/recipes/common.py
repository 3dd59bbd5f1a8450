"""What several dimensions use."""

import asyncio
from pathlib import Path

from claude_agent_sdk import (
    ClaudeAgentOptions,
    ClaudeSDKClient,
    Message,
    ResultMessage,
)


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions()


def main(prompt: str) -> None:
    async def run() -> None:
        async with ClaudeSDKClient(start()) as client:
            await client.query(prompt)
            async for message in client.receive_response():
                print(message)

    asyncio.run(run())


def by_id(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(resume=session_id)


def accept_edits() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(permission_mode="acceptEdits")


def dont_ask() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(permission_mode="dontAsk")


def pre_approved() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(allowed_tools=["Bash", "Read", "Write"])


def sandboxed() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        sandbox={"enabled": True},
        allowed_tools=["Bash"],
        permission_mode="acceptEdits",
    )


def no_settings() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(setting_sources=[])


def partial_messages() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(include_partial_messages=True)


SCHEMA = {
    "type": "object",
    "properties": {"category": {"type": "string", "enum": ["flaky", "infra"]}},
    "required": ["category"],
    "additionalProperties": False,
}


def typed_report() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(output_format={"type": "json_schema", "schema": SCHEMA})


def result_of(messages: list[Message]) -> ResultMessage:
    return next(m for m in messages if isinstance(m, ResultMessage))


def log(line: str) -> None:
    with Path("policy.log").open("a") as file:
        print(line, file=file)
