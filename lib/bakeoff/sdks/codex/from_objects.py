"""The roles for `Workbook.attempt`, from a `CodexConfig` and the keywords of `thread_start` and `turn`."""

import inspect
from dataclasses import replace
from typing import Any

import openai_codex as codex
from openai_codex.client import CodexClient

from bakeoff.core.native import calls, only
from bakeoff.sdks.codex.recipes.common import low_level, trusted_hooks


def roles(objects: list[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    config, sandbox, approvals = only(objects, codex.CodexConfig, codex.Sandbox, codex.ApprovalMode)
    names = ("CodexConfig", "CodexClient", "thread_start", "turn", "trust_hooks", "thread_resume", "thread_fork")
    settings, client, thread, turn, trust, resume, fork = calls(objects, codex, *names)
    config = replace(config or codex.CodexConfig(), **settings or {})
    for_turn = (
        inspect.signature(codex.Thread.turn).parameters.keys()
        - inspect.signature(codex.Codex.thread_start).parameters.keys()
    )
    turn = (turn or {}) | {name: value for name, value in keywords.items() if name in for_turn}
    thread = (thread or {}) | {name: value for name, value in keywords.items() if name not in for_turn}
    thread |= {name: value for name, value in (("sandbox", sandbox), ("approval_mode", approvals)) if value}

    def start() -> tuple[Any, codex.Thread]:
        if client is not None:
            hooks = {} if trust is None else {"config": thread.get("config", {}) | trusted_hooks(config)}
            return low_level(CodexClient(config, **client), thread | hooks)
        opened = codex.Codex(config)
        opener = opened.thread_fork if fork else opened.thread_resume if resume else opened.thread_start
        return opened, opener(**(fork or resume or thread))

    return {"start": start, "turn": lambda to, prompt: to.turn(prompt, **turn), "SCHEMA": turn.get("output_schema")}
