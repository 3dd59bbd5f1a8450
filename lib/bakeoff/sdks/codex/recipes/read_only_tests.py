from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, Thread

# A login shell would drop the virtual environment from PATH.
KEEP_PATH = "allow_login_shell=false"


def start() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=(KEEP_PATH,)))
    return codex, codex.thread_start(sandbox=Sandbox.read_only, approval_mode=ApprovalMode.deny_all)
