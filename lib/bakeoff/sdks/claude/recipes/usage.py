from claude_agent_sdk import ClaudeAgentOptions, Message, ResultMessage


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions()


def result_of(messages: list[Message]) -> ResultMessage:
    return next(m for m in messages if isinstance(m, ResultMessage))


def read(messages: list[Message]) -> dict[str, int]:
    counts = result_of(messages).usage or {}
    return {
        "input": counts["input_tokens"],
        "cache_read": counts["cache_read_input_tokens"],
        "cache_write": counts["cache_creation_input_tokens"],
        "output": counts["output_tokens"],
    }
