from claude_agent_sdk import Message, ResultMessage


def result_of(messages: list[Message]) -> ResultMessage:
    return next(m for m in messages if isinstance(m, ResultMessage))
