"""Claude: streaming."""

from claude_agent_sdk import AssistantMessage, ClaudeAgentOptions, ClaudeSDKClient, Message

from .common import result_of


def streaming_shell() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(include_partial_messages=True, allowed_tools=["Bash"])


def small_buffer() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(allowed_tools=["Bash"], max_buffer_size=1000)


async def interrupt(client: ClaudeSDKClient) -> None:
    await client.interrupt()


def no_retries() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(env={"CLAUDE_CODE_MAX_RETRIES": "0"})


def subtype(messages: list[Message]) -> bool:
    """Whether the turn failed."""
    return result_of(messages).subtype != "success"


def is_error(messages: list[Message]) -> bool:
    """Whether the turn failed."""
    return result_of(messages).is_error


def last_error(messages: list[Message]) -> bool:
    """Whether the turn failed."""
    replies = [m for m in messages if isinstance(m, AssistantMessage)]
    return result_of(messages).is_error or any(reply.error for reply in replies[-1:])
