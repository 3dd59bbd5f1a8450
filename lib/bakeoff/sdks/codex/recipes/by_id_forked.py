from openai_codex import Codex, Thread


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start()


def resume(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_resume(
        thread_id,
    )


def fork(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_fork(thread_id)
