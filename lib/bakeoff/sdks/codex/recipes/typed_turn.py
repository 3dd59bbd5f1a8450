from openai_codex import Codex, Thread, TurnHandle

from ..parts.schema import SCHEMA


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start()


def turn(thread: Thread, prompt: str) -> TurnHandle:
    return thread.turn(prompt, output_schema=SCHEMA)
