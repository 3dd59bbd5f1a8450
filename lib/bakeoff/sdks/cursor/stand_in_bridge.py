"""A stand-in for Cursor's bridge: the published `sdk.v1` protocol in front, and the scripted model behind.

The real Python client launches it as a script. It imports only the standard library, so that it starts at once.
It honours tool lists, and has no hooks, settings or bill. Nothing that it does is evidence about Cursor.
"""

import json
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

Json = dict[str, Any]

MODEL_PATH = "/stand-in/cursor"
OUTPUT_BYTES = 24_000
_ATTEMPTS = 3
_BUILT_IN = ("shell", "read", "edit")
_END_OF_STREAM = 2


class Refused(Exception):
    """A Connect error: an HTTP status, a code and a message."""


class ModelFailed(Exception):
    pass


class Agent:
    def __init__(self, agent_id: str, options: Json) -> None:
        self.id = agent_id
        self.model: Json = options.get("model", {})
        local = options.get("local", {})
        self.cwd = Path(local.get("cwd", ["."])[0])
        allowed = set(options["tools"]["names"] if "tools" in options else (*_BUILT_IN, "mcp"))
        allowed -= set(options.get("disallowedTools", ()))
        self.custom_tools: Json = local.get("customTools", {}) if "mcp" in allowed else {}
        self.tools: Json = {name: {} for name in _BUILT_IN if name in allowed} | self.custom_tools
        self.file = Path.home() / ".cursor-stand-in" / f"{Path(agent_id).name}.json"
        self.history: list[Json] = json.loads(self.file.read_text()) if self.file.exists() else []

    def remember(self, *messages: Json) -> None:
        self.history += messages
        self.file.parent.mkdir(exist_ok=True)
        self.file.write_text(json.dumps(self.history))


class Run:
    """One prompt: ask the model and run its tool, until it answers with text."""

    def __init__(self, agent: Agent, flags: dict[str, str], send: Callable[[Json], None]) -> None:
        self.id = f"run-{uuid4()}"
        self._agent, self._flags, self._send = agent, flags, send
        self._cancelled = threading.Event()
        self._model_socket: socket.socket | None = None

    def cancel(self) -> None:
        self._cancelled.set()
        if self._model_socket:
            with suppress(OSError):
                self._model_socket.shutdown(socket.SHUT_RDWR)

    def play(self, prompt: str) -> None:
        self._tell("status", status="RUNNING")
        self._agent.remember({"role": "user", "text": prompt})
        outcome: Json
        try:
            status, outcome = "FINISHED", {"result": self._converse()}
        except ModelFailed as error:
            status, outcome = "ERROR", {"errorMessage": str(error)}
        if self._cancelled.is_set():
            status, outcome = "CANCELLED", {}
        self._tell("status", status=status, message=outcome.get("errorMessage", ""))
        ids = {"agentId": self._agent.id, "runId": self.id}
        ending = ids | {"status": f"RUN_LIFECYCLE_STATUS_{status}"}
        self._send({"result": ending | {"result": ending | outcome | {"model": self._agent.model}}})
        self._send({"done": ids})

    def _tell(self, kind: str, **fields: Any) -> None:
        message = {"type": kind, "agent_id": self._agent.id, "run_id": self.id, **fields}
        self._send({"sdkMessage": {"type": kind, "message": message}})

    def _converse(self) -> str:
        counts = Counter[str]()
        while True:
            text, call, last = self._ask()
            if call:
                self._use(call["tool"], call["arguments"])
            if last["type"] == "error":
                raise ModelFailed(last["message"])
            # As in published streams, input includes the cached tokens.
            counts.update(
                inputTokens=last["input"] + last["cache_read"] + last["cache_write"],
                cacheReadTokens=last["cache_read"],
                cacheWriteTokens=last["cache_write"],
                outputTokens=last["output"],
            )
            if not call:
                self._agent.remember({"role": "assistant", "text": text})
                # As documented, usage comes once, and only if the run gets this far.
                self._tell("usage", usage=dict(counts))
                return text

    def _ask(self) -> tuple[str, Json | None, Json]:
        """The model's text, its tool call if any, and the frame that ended its reply."""
        problem = ""
        for _ in range(_ATTEMPTS):
            text, call = "", None
            try:
                for frame in self._frames():
                    if frame["type"] == "text":
                        text += frame["text"]
                        self._tell("assistant", message={"role": "assistant", "content": [frame]})
                    elif frame["type"] == "call":
                        call = frame
                    else:
                        return text, call, frame
                problem = "The model's reply was cut short."
            except (OSError, HTTPException) as error:
                problem = str(error)
        raise ModelFailed(problem)

    def _frames(self) -> Iterator[Json]:
        agent = self._agent
        request = {"model": agent.model.get("id", ""), "tools": agent.tools, "messages": agent.history}
        with closing(HTTPConnection(urlsplit(self._flags["--model-url"]).netloc)) as connection:
            connection.connect()
            self._model_socket = connection.sock
            if self._cancelled.is_set():
                raise ModelFailed("Cancelled.")
            connection.request("POST", MODEL_PATH, json.dumps(request))
            with connection.getresponse() as response:
                if response.status != 200:
                    worth_retrying = response.status == 429 or response.status >= 500
                    raise (HTTPException if worth_retrying else ModelFailed)(json.load(response)["message"])
                yield from (json.loads(line[5:]) for line in response if line.startswith(b"data:"))

    def _use(self, tool: str, arguments: Any) -> None:
        call_id, custom = f"tool_{uuid4()}", tool in self._agent.custom_tools
        shown = {"providerIdentifier": "custom-user-tools", "toolName": tool, "args": arguments}
        call = {"call_id": call_id, "name": "mcp" if custom else tool, "args": shown if custom else arguments}
        self._tell("tool_call", status="running", **call)
        try:
            text, value = self._call_back(tool, arguments, call_id) if custom else self._built_in(tool, arguments)
            result = {"status": "success", "value": value}
            exit_code = None if value.get("isError") else value.get("exitCode", 0)
        except (OSError, ValueError, KeyError) as error:
            text, exit_code = f"{type(error).__name__}: {error}", None
            result = {"status": "error", "error": {"message": text}}
        self._tell("tool_call", status="completed", result=result, **call)
        self._agent.remember(
            {"role": "assistant", "arguments": arguments},
            {"role": "tool", "tool": tool, "text": text, "exit_code": exit_code},
        )

    def _built_in(self, tool: str, arguments: Json) -> tuple[str, Json]:
        """What the model is told, and the `value` that the stream shows."""
        if tool == "shell":
            return self._shell(arguments["command"])
        path = self._agent.cwd / arguments["path"]
        if tool == "edit":
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(arguments["text"])
            return f"Wrote {path}", {"linesAdded": len(arguments["text"].splitlines())}
        with path.open(errors="replace") as file:
            text = file.read(OUTPUT_BYTES)
        return text, {"content": text, "totalLines": len(text.splitlines()), "fileSize": path.stat().st_size}

    def _shell(self, command: str) -> tuple[str, Json]:
        started, tail = time.monotonic(), b""
        # Cursor's sandbox can't be had without a key, so bakeoff's own takes its place where there is one.
        shell = self._flags.get("--shell", "")
        with subprocess.Popen(
            [shell, command] if Path(shell).is_file() else ["bash", "-c", command],
            env=os.environ | {"BASH_ENV": self._flags.get("--startup", "")},
            cwd=self._agent.cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            process_group=0,
        ) as process:
            assert process.stdout
            while not self._cancelled.is_set():
                # A background job may hold the pipe open, so the command's own exit is the end.
                ended = process.poll() is not None
                ready = select.select([process.stdout], [], [], 0 if ended else 0.02)[0]
                data = os.read(process.stdout.fileno(), 2**20) if ready else b""
                tail = (tail + data)[-OUTPUT_BYTES:]
                if ended:
                    break
                if ready and not data:
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(0.02)
            else:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        text, took = tail.decode(errors="replace"), round((time.monotonic() - started) * 1000)
        return text, {"exitCode": process.returncode, "signal": "", "stdout": text, "stderr": "", "executionTime": took}

    def _call_back(self, tool: str, arguments: Any, call_id: str) -> tuple[str, Json]:
        request = {"agentId": self._agent.id, "toolName": tool, "args": arguments, "toolCallId": call_id}
        headers = {
            "Authorization": f"Bearer {self._flags['--tool-callback-auth-token']}",
            "Connect-Protocol-Version": "1",
            "Content-Type": "application/json",
        }
        with closing(HTTPConnection(urlsplit(self._flags["--tool-callback-url"]).netloc)) as client:
            client.request("POST", "/sdk.v1.SdkCustomToolCallbackService/CallCustomTool", json.dumps(request), headers)
            reply = json.load(client.getresponse())
        if "result" not in reply:
            raise ValueError(reply["message"])
        result = reply["result"]
        parts = result["content"] if isinstance(result.get("content"), list) else [{"text": json.dumps(result)}]
        text = "\n".join(part.get("text", "") for part in parts)
        return text, {"content": [{"text": {"text": text}}], "isError": bool(result.get("isError"))}


class Bridge(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, flags: dict[str, str]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.flags = flags
        self.token = uuid4().hex
        self.agents: dict[str, Agent] = {}
        self.runs: dict[str, Run] = {}

    def answer(self, method: str, request: Json) -> Json:
        options = request.get("options", {})
        match method:
            case "CreateAgent" | "ResumeAgent" if "cloud" not in options:
                agent = Agent(request.get("agentId") or options.get("agentId") or f"agent-{uuid4()}", options)
                if method == "ResumeAgent" and not agent.file.exists():
                    raise Refused(404, "not_found", f"The stand-in bridge has no agent {agent.id}.")
                agent.remember()
                self.agents[agent.id] = agent
                return {"agentId": agent.id, "model": agent.model}
            case "CancelRun":
                self.runs[request["runId"]].cancel()
                return {}
            case "CloseAgent" | "Shutdown":
                return {}
        raise Refused(501, "unimplemented", f"The stand-in bridge cannot serve this {method}.")


class Handler(BaseHTTPRequestHandler):
    server: Bridge
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_POST(self) -> None:
        body, method = self.rfile.read(int(self.headers["content-length"])), self.path.rpartition("/")[2]
        try:
            # It runs commands, and any process on the machine can reach its port.
            if self.headers["authorization"] != f"Bearer {self.server.token}":
                raise Refused(401, "unauthenticated", "Wrong token.")
            if method == "Send":
                return self._stream(json.loads(body[5:]))
            status, reply = 200, self.server.answer(method, json.loads(body))
        except Refused as error:
            status, reply = error.args[0], {"code": error.args[1], "message": error.args[2]}
        self._begin(status, "application/json")
        self.wfile.write(json.dumps(reply).encode())

    def _stream(self, request: Json) -> None:
        agent = self.server.agents[request["agentId"]]
        agent.model = request.get("options", {}).get("model", agent.model)
        run = Run(agent, self.server.flags, self._envelope)
        self.server.runs[run.id] = run
        self._begin(200, "application/connect+json")
        run.play(request.get("message", {}).get("text", ""))
        self._envelope({}, _END_OF_STREAM)

    def _begin(self, status: int, content_type: str) -> None:
        self.send_response(status)
        self.send_header("content-type", content_type)
        self.end_headers()

    def _envelope(self, message: Json, flags: int = 0) -> None:
        data = json.dumps(message).encode()
        self.wfile.write(struct.pack(">BI", flags, len(data)) + data)


def main(arguments: list[str]) -> None:
    bridge = Bridge(dict(zip(arguments[::2], arguments[1::2], strict=True)))
    address = {"url": f"http://127.0.0.1:{bridge.server_address[1]}", "authToken": bridge.token}
    ready = {"schemaVersion": 1, "transport": "tcp", "protocol": "connect", "pid": os.getpid(), **address}
    print("cursor-sdk-bridge ready", json.dumps(ready), file=sys.stderr, flush=True)
    bridge.serve_forever()


if __name__ == "__main__":
    main(sys.argv[1:])
