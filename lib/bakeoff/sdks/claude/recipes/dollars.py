from claude_agent_sdk import ClaudeAgentOptions, Message, ResultMessage


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions()


def result_of(messages: list[Message]) -> ResultMessage:
    return next(m for m in messages if isinstance(m, ResultMessage))


def read(messages: list[Message]) -> float | None:
    return result_of(messages).total_cost_usd
