import json

from claude_agent_sdk import AssistantMessage, ClaudeAgentOptions, Message, TextBlock

from ..parts.schema import SCHEMA


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(output_format={"type": "json_schema", "schema": SCHEMA})


def read(messages: list[Message]) -> object:
    blocks = (block for m in messages if isinstance(m, AssistantMessage) for block in m.content)
    return json.loads(next(block.text for block in blocks if isinstance(block, TextBlock)))
