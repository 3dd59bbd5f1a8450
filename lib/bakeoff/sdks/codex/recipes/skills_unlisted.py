from openai_codex import Codex, CodexConfig, Thread


def start() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=("skills.include_instructions=false",)))
    return codex, codex.thread_start()
