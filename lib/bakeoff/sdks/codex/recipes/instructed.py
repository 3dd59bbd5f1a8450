from openai_codex import Codex, Thread


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(developer_instructions="The code word is kestrel-7741.")
