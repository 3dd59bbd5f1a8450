from openai_codex import Codex, Thread


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start()


def resume(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_resume(thread_id, model="gpt-5.5", base_instructions="The code word is kestrel-7741.")
