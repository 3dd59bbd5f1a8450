"""The roles for `Workbook.attempt`, from an `AgentOptions` or its keywords, and a `SendOptions`."""

import os
from dataclasses import replace
from typing import Any

import cursor_sdk as cursor

from bakeoff.core.recipe import one_of_each


def roles(objects: list[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    options, send = one_of_each(objects, cursor.AgentOptions, cursor.SendOptions)
    options, key = replace(options or cursor.AgentOptions(), **keywords), os.environ.pop("CURSOR_API_KEY", None)
    options = replace(options, model=options.model or os.environ.get("CURSOR_MODEL_ID"), api_key=options.api_key or key)
    return {"start": lambda: options, "turn": lambda agent, prompt: agent.send(prompt, send)}
