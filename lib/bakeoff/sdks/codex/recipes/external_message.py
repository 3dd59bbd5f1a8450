from openai_codex import Codex, ExternalMessage, Thread, TurnHandle


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start()


def turn(thread: Thread, log: str) -> TurnHandle:
    return thread.turn(ExternalMessage(tool_name="ci_log", content=log))
