from openai_codex import Codex, CodexConfig, Thread


def start() -> tuple[Codex, Thread]:
    # This is the default. bakeoff turns it off for its other runs.
    codex = Codex(CodexConfig(config_overrides=("features.plugins=true",)))
    return codex, codex.thread_start()
