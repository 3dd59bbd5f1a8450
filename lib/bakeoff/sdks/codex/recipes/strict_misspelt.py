import shlex
import tempfile
from pathlib import Path

from openai_codex import Codex, CodexConfig, Thread

from ..parts.codex_binary import codex_binary


def strict_launcher() -> str:
    """The SDK has no option for --strict-config."""
    path = Path(tempfile.mkdtemp(), "codex")
    path.write_text(f'#!/bin/sh\nexec {shlex.quote(codex_binary())} "$@" --strict-config\n')
    path.chmod(0o755)
    return str(path)


def start() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=("features.shel_tool=false",), codex_bin=strict_launcher()))
    return codex, codex.thread_start()
