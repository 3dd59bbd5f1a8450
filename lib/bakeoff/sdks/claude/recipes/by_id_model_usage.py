from claude_agent_sdk import ClaudeAgentOptions, Message

from ..parts.result_of import result_of


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions()


def resume(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(resume=session_id)


def read(messages: list[Message]) -> dict[str, int]:
    models = (result_of(messages).model_usage or {}).values()
    return {
        "input": sum(model["inputTokens"] for model in models),
        "cache_read": sum(model["cacheReadInputTokens"] for model in models),
        "cache_write": sum(model["cacheCreationInputTokens"] for model in models),
        "output": sum(model["outputTokens"] for model in models),
    }
