from pathlib import Path

from .quoted import quoted


def distrust() -> str:
    """Otherwise Codex may trust the repository, and obey its .codex/config.toml."""
    return f'projects={{{quoted(Path.cwd())}={{trust_level="untrusted"}}}}'
