import json
import tempfile

from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, Thread


def quoted(path: object) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def start() -> tuple[Codex, Thread]:
    # The temporary folder is writable. In ~/.cache itself, a command could leave something for your next build to run.
    cache = f"shell_environment_policy.set.XDG_CACHE_HOME={quoted(tempfile.mkdtemp())}"
    codex = Codex(CodexConfig(config_overrides=(cache,)))
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all)
