import json
from pathlib import Path

from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, Thread


def quoted(path: object) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def distrust() -> str:
    """Otherwise Codex may trust the repository, and obey its .codex/config.toml."""
    return f'projects={{{quoted(Path.cwd())}={{trust_level="untrusted"}}}}'


def start() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                'shell_environment_policy.inherit="core"',
                # A snapshot writes every variable to a file, the key included.
                "features.shell_snapshot=false",
                distrust(),
            )
        )
    )
    # Outside the sandbox, a command would read the key from /proc/PID/environ.
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all)
