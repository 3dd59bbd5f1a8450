from claude_agent_sdk import AssistantMessage, ClaudeAgentOptions, Message, ResultMessage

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
    replies = [m for m in messages if isinstance(m, AssistantMessage)]
    return result_of(messages).is_error or any(reply.error for reply in replies[-1:])
