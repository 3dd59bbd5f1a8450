"""The roles for `Workbook.attempt`, from a `CodexConfig` and the keywords of `thread_start` and `turn`."""

import inspect
from typing import Any

import openai_codex as codex

from bakeoff.core.recipe import one_of_each


def roles(objects: list[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    config, sandbox, approvals = one_of_each(objects, codex.CodexConfig, codex.Sandbox, codex.ApprovalMode)
    for_turn = (
        inspect.signature(codex.Thread.turn).parameters.keys()
        - inspect.signature(codex.Codex.thread_start).parameters.keys()
    )
    turn = {name: value for name, value in keywords.items() if name in for_turn}
    thread = {name: value for name, value in keywords.items() if name not in for_turn}
    thread |= {name: value for name, value in (("sandbox", sandbox), ("approval_mode", approvals)) if value}

    def start() -> tuple[Any, codex.Thread]:
        opened = codex.Codex(config)
        return opened, opened.thread_start(**thread)

    return {"start": start, "turn": lambda to, prompt: to.turn(prompt, **turn), "SCHEMA": turn.get("output_schema")}
