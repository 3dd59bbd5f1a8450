from openai_codex import Codex, CodexConfig, Thread


def start() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=("project_doc_max_bytes=0",)))
    return codex, codex.thread_start()
