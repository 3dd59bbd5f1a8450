"""The baseline: a plain loop over one SDK's own API, with no isolation, gates or records.

`speed.py` starts this with a cleared environment. It reads the options that bakeoff would pass, reuses one clone and
one home, and prints the seconds that the loop took, not counting the import.
"""

import asyncio
import json
import sys
import time
from pathlib import Path
from typing import Any

import cloudpickle

from bakeoff.core.native import Options, build


def claude_run(options: Options, prompt: str) -> Any:
    import claude_agent_sdk as claude

    async def run() -> Any:
        arguments = build(options, claude, ["ClaudeAgentOptions"])["ClaudeAgentOptions"]
        async with claude.ClaudeSDKClient(claude.ClaudeAgentOptions(**arguments)) as client:
            await client.query(prompt)
            messages = [message async for message in client.receive_response()]
        return next(m.structured_output for m in messages if isinstance(m, claude.ResultMessage))

    return asyncio.run(run())


def codex_run(options: Options, prompt: str) -> Any:
    import openai_codex as codex

    arguments = build(options, codex, ["CodexConfig", "thread_start", "turn"])
    with codex.Codex(codex.CodexConfig(**arguments["CodexConfig"])) as client:
        result = client.thread_start(**arguments["thread_start"]).run(prompt, **arguments["turn"])
    return json.loads(result.final_response or "")


if __name__ == "__main__":
    sdk, options, prompt, runs = cloudpickle.loads(Path(sys.argv[1]).read_bytes())
    run = {"claude": claude_run, "codex": codex_run}[sdk]
    run(options, prompt)
    started = time.perf_counter()
    for _ in range(runs):
        assert run(options, prompt)["category"] == "regression"
    print(time.perf_counter() - started)
