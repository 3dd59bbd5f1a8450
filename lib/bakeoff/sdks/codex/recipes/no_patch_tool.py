from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, Thread

from ..parts.edited_catalog import edited_catalog


def start() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=(edited_catalog({"apply_patch_tool_type": None}),)))
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all)
