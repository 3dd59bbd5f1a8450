import tempfile

from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, Thread

from ..parts.quoted import quoted


def start() -> tuple[Codex, Thread]:
    # The temporary folder is writable. In ~/.cache itself, a command could leave something for your next build to run.
    cache = f"shell_environment_policy.set.XDG_CACHE_HOME={quoted(tempfile.mkdtemp())}"
    codex = Codex(CodexConfig(config_overrides=(cache,)))
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all)
