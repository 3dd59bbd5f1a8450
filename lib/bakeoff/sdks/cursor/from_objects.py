"""The roles for `Workbook.attempt`, from an `AgentOptions` or its keywords, and a `SendOptions`."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import cursor_sdk as cursor

from bakeoff.core.native import calls, only
from bakeoff.sdks.cursor import BRIDGE_COMMAND


def roles(objects: list[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    options, send = only(objects, cursor.AgentOptions, cursor.SendOptions)
    agent, sent, launch, keep_key = calls(
        objects, cursor, "AgentOptions", "SendOptions", "launch_bridge", "leave_key_in_environment"
    )
    options = replace(options or cursor.AgentOptions(), **(agent or {}) | keywords)
    key = os.environ.pop("CURSOR_API_KEY", None) if keep_key is None else None
    options = replace(options, model=options.model or os.environ.get("CURSOR_MODEL_ID"), api_key=options.api_key or key)
    send = replace(send or cursor.SendOptions(), **sent or {})
    stand_in = {"command": json.loads(os.environ.get(BRIDGE_COMMAND, "null")), "workspace": Path.cwd()}
    return {
        "start": lambda: options,
        "turn": lambda agent, prompt: agent.send(prompt, send),
        "launch": lambda: cursor.Client.launch_bridge(**stand_in | (launch or {})),
    }
