from openai_codex import Codex, CodexConfig, Thread

from ..parts.fewer_tools import FEWER_TOOLS


def start() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                *FEWER_TOOLS,
                "skills.include_instructions=false",
            )
        )
    )
    return codex, codex.thread_start(base_instructions="You triage CI failures.")
