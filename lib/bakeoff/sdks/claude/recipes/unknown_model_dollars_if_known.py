from claude_agent_sdk import ClaudeAgentOptions, Message

from ..parts.result_of import result_of


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(model="acme-large")


def read(messages: list[Message]) -> float | None:
    result = result_of(messages)
    guessed = any(model.get("costBasis") == "unknown" for model in (result.model_usage or {}).values())
    return None if guessed else result.total_cost_usd
