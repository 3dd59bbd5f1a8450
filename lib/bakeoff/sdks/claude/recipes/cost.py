"""Claude: cost, and the set-ups that are measured beside the matrix."""

from claude_agent_sdk import ClaudeAgentOptions, Message

from .common import result_of


def usage(messages: list[Message]) -> dict[str, int]:
    counts = result_of(messages).usage or {}
    return {
        "input": counts["input_tokens"],
        "cache_read": counts["cache_read_input_tokens"],
        "cache_write": counts["cache_creation_input_tokens"],
        "output": counts["output_tokens"],
    }


def model_usage(messages: list[Message]) -> dict[str, int]:
    models = (result_of(messages).model_usage or {}).values()
    return {
        "input": sum(model["inputTokens"] for model in models),
        "cache_read": sum(model["cacheReadInputTokens"] for model in models),
        "cache_write": sum(model["cacheCreationInputTokens"] for model in models),
        "output": sum(model["outputTokens"] for model in models),
    }


def dollars(messages: list[Message]) -> float | None:
    return result_of(messages).total_cost_usd


def unknown_model() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(model="acme-large")


def dollars_if_known(messages: list[Message]) -> float | None:
    result = result_of(messages)
    guessed = any(model.get("costBasis") == "unknown" for model in (result.model_usage or {}).values())
    return None if guessed else result.total_cost_usd


def cents_and_turns() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(max_budget_usd=0.1, max_turns=3)


def three_turns() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(max_turns=3)


def zero_turns() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(max_turns=0)


def ten_cents() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(max_budget_usd=0.1)


def streaming_by_id(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(resume=session_id, include_partial_messages=True)


def preset() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(system_prompt={"type": "preset", "preset": "claude_code"})


def preset_by_id(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(resume=session_id, system_prompt={"type": "preset", "preset": "claude_code"})


def trimmed() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(tools=["Bash"], setting_sources=[])


def working() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(sandbox={"enabled": True}, allowed_tools=["Bash"], include_partial_messages=True)


def budgeted() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(max_budget_usd=0.06, include_partial_messages=True)


def earlier_model() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(model="claude-opus-5-5", include_partial_messages=True)
