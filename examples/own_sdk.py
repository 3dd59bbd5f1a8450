"""An agent loop of your own, as one more column: bakeoff probe --load examples/own_sdk.py"""

import json
import os
import subprocess
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bakeoff import Connection, Event, NotApplicable, Plan, Result, Sdk, Setup, Usage, register

# The loop and its recipes. They use nothing of bakeoff, and could be any library.

PARAMETERS = {"shell": ["command"], "write_file": ["path", "content"]}


@dataclass
class Loop:
    tools: tuple[str, ...] = ("shell", "write_file")
    #: Variables that commands do not get.
    hidden: tuple[str, ...] = ()
    messages: list[dict[str, Any]] = field(default_factory=list)

    def run(self, prompt: str) -> Iterator[dict[str, Any]]:
        """Yields each of the model's responses and each tool result, until the model calls no tool."""
        content: Any = prompt
        while content:
            self.messages.append({"role": "user", "content": content})
            response, content = self.ask(), []
            self.messages.append({"role": "assistant", "content": response["content"]})
            yield response
            for call in (block for block in response["content"] if block["type"] == "tool_use"):
                output = json.dumps(self.call(call["name"], call["input"]))
                content.append({"type": "tool_result", "tool_use_id": call["id"], "content": output})
                yield content[-1]

    def ask(self) -> Any:
        tools = []
        for name in self.tools:
            properties = {parameter: {"type": "string"} for parameter in PARAMETERS[name]}
            tools.append({"name": name, "input_schema": {"type": "object", "properties": properties}})
        body = {"model": "claude-haiku-4-5", "max_tokens": 4096, "tools": tools, "messages": self.messages}
        request = urllib.request.Request(
            os.environ.get("ANTHROPIC_BASE_URL", "https://api.anthropic.com") + "/v1/messages",
            json.dumps(body).encode(),
            {
                "x-api-key": os.environ["ANTHROPIC_API_KEY"],
                "anthropic-version": "2023-06-01",
                "content-type": "application/json",
            },
        )
        with urllib.request.urlopen(request, timeout=120) as response:
            return json.load(response)

    def call(self, tool: str, arguments: dict[str, str]) -> dict[str, Any]:
        if tool not in self.tools:
            return {"exit_code": 1, "output": f"There is no tool {tool}."}
        if tool == "write_file":
            Path(arguments["path"]).write_text(arguments["content"])
            return {"exit_code": 0, "output": "Written."}
        variables = {name: value for name, value in os.environ.items() if name not in self.hidden}
        done = subprocess.run(arguments["command"], shell=True, env=variables, capture_output=True, text=True)
        return {"exit_code": done.returncode, "output": done.stdout + done.stderr}


def defaults() -> Loop:
    return Loop()


def shell_only() -> Loop:
    return Loop(tools=("shell",))


def without_the_key() -> Loop:
    return Loop(hidden=("ANTHROPIC_API_KEY",))


# What bakeoff needs: a driver, which runs in the worker and reports what happens, and a description.


class Driver:
    def __init__(self, code: Any, emit: Callable[[Event], None]) -> None:
        self.loop: Loop = code.open()
        self.emit, self.cancelled = emit, False

    def turn(self, prompt: str, role: str) -> None:
        text, self.cancelled = "", False
        for item in self.loop.run(prompt):
            if item["type"] == "tool_result":
                done = json.loads(item["content"])
                ended = {"text": done["output"], "exit_code": done["exit_code"], "ok": done["exit_code"] == 0}
                self.emit(Event(kind="tool-result", call_id=item["tool_use_id"], **ended))
            else:
                text = self.response(item)
            if self.cancelled:
                return self.emit(Event(kind="result", result=Result(status="cancelled", failure="cancelled")))
        self.emit(Event(kind="result", result=Result(status="done", says_success=True, text=text)))

    def response(self, response: dict[str, Any]) -> str:
        for block in response["content"]:
            if block["type"] == "tool_use":
                shown = block["input"].get("command") or json.dumps(block["input"])
                self.emit(Event(kind="tool-call", tool=block["name"], call_id=block["id"], text=shown))
            elif block["type"] == "text":
                self.emit(Event(kind="text", text=block["text"]))
        counts = response["usage"]
        usage = Usage(
            input=counts["input_tokens"],
            cache_read=counts.get("cache_read_input_tokens") or 0,
            cache_write=counts.get("cache_creation_input_tokens") or 0,
            output=counts["output_tokens"],
        )
        self.emit(Event(kind="usage", usage=usage, model=response["model"]))
        return "".join(block.get("text", "") for block in response["content"])

    def cancel(self) -> None:
        self.cancelled = True

    def close(self) -> None:
        pass


class OwnLoop(Sdk):
    name = "own-loop"
    title = "Our own loop"
    version = "1.0"
    colour = "#CC79A7"
    driver = Driver
    credentials = ("ANTHROPIC_API_KEY",)
    endpoint_variables = ("ANTHROPIC_BASE_URL",)
    price_provider = "anthropic"
    reports_each_response = True

    def offline(self, url: str, home: Path) -> Connection:
        return Connection({"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"})

    def live(self, caller: Mapping[str, str], home: Path) -> Connection:
        names = (*self.credentials, *self.endpoint_variables)
        return Connection({name: caller[name] for name in names if caller.get(name)})

    def plans(self) -> dict[str, Plan | NotApplicable]:
        plain = Setup("the defaults", defaults, tools=("shell",))
        return {
            "tools.allowlist": Plan(Setup("tools=('shell',)", shell_only, tools=("shell",)), control=plain),
            "tools.subagents-inherit": NotApplicable("The loop has no subagents."),
            "permissions.default-blocks-writes": Plan(plain),
            "permissions.network-blocked": Plan(plain),
            "permissions.keys-hidden": Plan(
                plain,
                others=(Setup("hidden=('ANTHROPIC_API_KEY',)", without_the_key),),
                caveat="There is no sandbox, so a command can still read its parent's environment.",
            ),
            "streaming.text-deltas": Plan(plain),
        }


register(OwnLoop())
