from openai_codex import Codex, Sandbox, Thread


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write)
