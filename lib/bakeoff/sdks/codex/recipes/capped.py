from openai_codex import Codex, CodexConfig, Thread


def start() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                "features.rollout_budget={enabled=true,limit_tokens=25000,reminder_at_remaining_tokens=[1000]}",
            )
        )
    )
    return codex, codex.thread_start()
