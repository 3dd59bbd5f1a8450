from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(allowed_tools=["Bash", "Read", "Write"])


async def steer(client: ClaudeSDKClient, text: str) -> None:
    await client.query(text)
