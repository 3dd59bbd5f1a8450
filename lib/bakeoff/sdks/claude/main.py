"""As a script, it sends each argument as a prompt."""

import asyncio
import sys

from claude_agent_sdk import ClaudeSDKClient

from .recipes.defaults import start


async def main(prompt: str) -> None:
    async with ClaudeSDKClient(start()) as client:
        await client.query(prompt)
        async for message in client.receive_response():
            print(message)


if __name__ == "__main__":
    for prompt in sys.argv[1:]:
        asyncio.run(main(prompt))
