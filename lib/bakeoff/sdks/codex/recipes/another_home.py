import tempfile

from openai_codex import Codex, CodexConfig, Thread

from ..parts.provider import PROVIDER


def start() -> tuple[Codex, Thread]:
    home = tempfile.mkdtemp()
    codex = Codex(CodexConfig(config_overrides=PROVIDER, env={"CODEX_HOME": home, "HOME": home}))
    return codex, codex.thread_start()
