from claude_agent_sdk import ClaudeAgentOptions, Message

from ..parts.result_of import result_of


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions()


def read(messages: list[Message]) -> dict[str, int]:
    counts = result_of(messages).usage or {}
    return {
        "input": counts["input_tokens"],
        "cache_read": counts["cache_read_input_tokens"],
        "cache_write": counts["cache_creation_input_tokens"],
        "output": counts["output_tokens"],
    }
