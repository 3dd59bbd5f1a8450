from openai_codex import ApprovalMode, Codex, CodexConfig, Thread

# A login shell would drop the virtual environment from PATH.
KEEP_PATH = "allow_login_shell=false"


def start() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                KEEP_PATH,
                'default_permissions="ci"',
                'permissions.ci.filesystem={":root"="read",":tmpdir"="write"}',
            )
        )
    )
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)
