from claude_agent_sdk import ClaudeAgentOptions, Message, ResultMessage

SCHEMA = {
    "type": "object",
    "properties": {"category": {"type": "string", "enum": ["flaky", "infra"]}},
    "required": ["category"],
    "additionalProperties": False,
}


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(output_format={"type": "json_schema", "schema": SCHEMA})


def result_of(messages: list[Message]) -> ResultMessage:
    return next(m for m in messages if isinstance(m, ResultMessage))


def read(messages: list[Message]) -> bool:
    """Whether the turn failed."""
    return result_of(messages).is_error or result_of(messages).structured_output is None
