from openai_codex import Codex, CodexConfig, Thread


def start() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                "features.memories=true",
                "memories.generate_memories=false",
            )
        )
    )
    return codex, codex.thread_start()
