from openai_codex import Codex, CodexConfig, Sandbox, Thread

from ..parts.fewer_tools import FEWER_TOOLS


def start() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=FEWER_TOOLS))
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write)
