from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, Thread

from ..parts.distrust import distrust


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
