from claude_agent_sdk import AssistantMessage, ClaudeAgentOptions, Message

from ..parts.result_of import result_of
from ..parts.schema import SCHEMA


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(output_format={"type": "json_schema", "schema": SCHEMA})


def read(messages: list[Message]) -> bool:
    """Whether the turn failed."""
    replies = [m for m in messages if isinstance(m, AssistantMessage)]
    return result_of(messages).is_error or any(reply.error for reply in replies[-1:])
