from openai_codex import ApprovalMode, Codex, Sandbox, Thread, TurnHandle


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all)


def steer(handle: TurnHandle, text: str) -> None:
    handle.steer(text)
