from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(system_prompt={"type": "preset", "preset": "claude_code"})


def resume(session_id: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(resume=session_id, system_prompt={"type": "preset", "preset": "claude_code"})
