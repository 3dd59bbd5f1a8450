from claude_agent_sdk import ClaudeAgentOptions, Message, ResultMessage


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(env={"CLAUDE_CODE_MAX_RETRIES": "0"})


def result_of(messages: list[Message]) -> ResultMessage:
    return next(m for m in messages if isinstance(m, ResultMessage))


def read(messages: list[Message]) -> bool:
    """Whether the turn failed."""
    return result_of(messages).is_error
