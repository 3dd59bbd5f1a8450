"""As a script, it sends each argument as a prompt."""

import asyncio
import sys
from contextlib import AsyncExitStack

from agents import Runner, RunResultStreaming

from .recipes.defaults import start


async def main(prompt: str) -> None:
    agent, options = start()
    async with AsyncExitStack() as servers:
        for server in agent.mcp_servers:
            await server.connect()  # type: ignore[no-untyped-call]
            servers.push_async_callback(server.cleanup)
        send = globals().get("turn")
        result = await send(agent, prompt, options) if send else Runner.run_streamed(agent, prompt, **options)
        if isinstance(result, RunResultStreaming):
            async for _ in result.stream_events():
                pass
        print(result.final_output)


if __name__ == "__main__":
    for prompt in sys.argv[1:]:
        asyncio.run(main(prompt))
