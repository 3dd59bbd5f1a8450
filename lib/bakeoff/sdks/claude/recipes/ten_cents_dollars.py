from claude_agent_sdk import ClaudeAgentOptions, Message

from ..parts.result_of import result_of


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(max_budget_usd=0.1)


def read(messages: list[Message]) -> float | None:
    return result_of(messages).total_cost_usd
