from openai_codex import Codex, Thread, TurnHandle
from openai_codex.models import JsonObject


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start()


SCHEMA: JsonObject = {
    "type": "object",
    "properties": {"category": {"type": "string", "enum": ["flaky", "infra"]}},
    "required": ["category"],
    "additionalProperties": False,
}


def turn(thread: Thread, prompt: str) -> TurnHandle:
    return thread.turn(prompt, output_schema=SCHEMA)
