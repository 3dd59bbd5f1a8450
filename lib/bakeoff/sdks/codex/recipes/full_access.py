from openai_codex import ApprovalMode, Codex, Sandbox, Thread


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(sandbox=Sandbox.full_access, approval_mode=ApprovalMode.deny_all)
