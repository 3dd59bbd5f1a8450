from openai_codex import ApprovalMode, Codex, Sandbox, Thread


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(sandbox=Sandbox.read_only, approval_mode=ApprovalMode.deny_all)


def resume(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_resume(thread_id, sandbox=Sandbox.workspace_write)
