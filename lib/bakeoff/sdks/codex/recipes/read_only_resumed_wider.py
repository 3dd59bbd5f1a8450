from openai_codex import ApprovalMode, Codex, Sandbox, Thread, TurnHandle


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(sandbox=Sandbox.read_only, approval_mode=ApprovalMode.deny_all)


def next_turn(codex: Codex, thread: Thread, prompt: str) -> TurnHandle:
    return codex.thread_resume(thread.id, sandbox=Sandbox.workspace_write).turn(prompt)
