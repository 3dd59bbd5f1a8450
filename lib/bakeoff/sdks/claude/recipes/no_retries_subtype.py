from claude_agent_sdk import ClaudeAgentOptions, Message

from ..parts.result_of import result_of


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(env={"CLAUDE_CODE_MAX_RETRIES": "0"})


def read(messages: list[Message]) -> bool:
    """Whether the turn failed."""
    return result_of(messages).subtype != "success"
