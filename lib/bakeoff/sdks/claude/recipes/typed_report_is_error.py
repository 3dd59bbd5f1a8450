from claude_agent_sdk import ClaudeAgentOptions, Message

from ..parts.result_of import result_of
from ..parts.schema import SCHEMA


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(output_format={"type": "json_schema", "schema": SCHEMA})


def read(messages: list[Message]) -> bool:
    """Whether the turn failed."""
    return result_of(messages).is_error
