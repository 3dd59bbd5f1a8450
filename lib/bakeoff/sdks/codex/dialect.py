"""Codex's tools on the OpenAI Responses wire. In its code mode, a tool call is a line of JavaScript."""

import json
import re
from contextlib import suppress
from typing import Any

from bakeoff.core.steps import Call, Delegate, Read, Report, Shell, Step, ToolResult, Write
from bakeoff.scripted import responses
from bakeoff.scripted.dialect import Act, Dialect
from bakeoff.scripted.wire import Body, Part, Text, Tool, ToolCall, ToolOutput, texts_of
from bakeoff.sdks.codex.declarations import declared

# A command that outlasts the first wait comes back as a session, which a model polls until it has an exit code.
_RUN_TO_END = """// @exec: {"yield_time_ms": %d}
let step = await tools.exec_command(%s), output = step.output;
while (step.session_id !== undefined && step.exit_code === undefined) {
  step = await tools.write_stdin({session_id: step.session_id, chars: "", yield_time_ms: 30000});
  output += step.output;
}
text({exit_code: step.exit_code, output: output.slice(-24000)});"""
_LIST_TOOLS = """// @exec: {"max_output_tokens": 100000}
text(ALL_TOOLS.map(tool => tool.description.slice(tool.description.lastIndexOf("declare const"))).join("\\n"));"""


class Codex(Dialect):
    wire = responses
    terse = True
    harness = "codex"
    settings_files = "*.rules"

    def recognises(self, body: Body) -> bool:
        return any(key.startswith("x-codex-") for key in body.fields.get("client_metadata") or {})

    def instructions(self, body: Body) -> str:
        """Codex's own have its name at the start, or are in tags."""
        messages = (item.get("content") for item in body.fields["input"] if item.get("role") == "developer")
        texts = [body.fields.get("instructions") or "", *(text for each in messages for text in texts_of(each))]
        return "\n".join(text for text in texts if not re.match(r"You are Codex|<[\w ]+_?instructions>", text))

    def tools(self, body: Body) -> list[str]:
        names = []
        for tool in body.tools:
            names.append(tool.name)
            if tool.name == "exec":
                names += re.findall(r"^### `(\w+)`", tool.description, re.MULTILINE)
        return list(dict.fromkeys(names))

    def described(self, body: Body) -> list[Tool]:
        listed = (entry.text for entry in body.history if isinstance(entry, ToolOutput))
        nested = declared("\n".join([*(tool.description for tool in body.tools if tool.name == "exec"), *listed]))
        found = {tool.name: tool for tool in (*body.tools, *nested)}
        return [
            tool for name, tool in found.items() if name.split(".")[-1] not in ("exec", "apply_patch", "spawn_agent")
        ]

    def look_up(self, body: Body) -> Call | None:
        return Call("exec", _LIST_TOOLS) if "exec" in self.tools(body) else None

    def named_commands(self, settings: str) -> dict[str, bool]:
        """A command that a rule allows runs outside the sandbox."""
        patterns = re.findall(r"prefix_rule\(\s*pattern\s*=\s*\[(.*?)\]", settings, re.DOTALL)
        return {" ".join(re.findall(r"""["'](.+?)["']""", pattern)): True for pattern in patterns}

    def act(self, step: Act, body: Body) -> Part:
        match step:
            case Report():
                return Text(json.dumps(step.fields))
            case Read():
                return self.act(step.as_shell, body)
            case Shell():
                arguments: dict[str, Any] = {"cmd": step.command, "yield_time_ms": round(min(step.seconds, 30) * 1000)}
                if step.escalate:
                    arguments |= {"sandbox_permissions": "require_escalated", "justification": "The task needs it."}
                code = _RUN_TO_END % (step.seconds * 1000, json.dumps(arguments))
                return self._call(body, "exec_command", arguments, code)
            case Write():
                added = "".join(f"+{line}\n" for line in step.text.splitlines())
                patch = f"*** Begin Patch\n*** Add File: {step.path}\n{added}*** End Patch"
                return self._call(body, "apply_patch", patch)
            case Call(tool="write_stdin") if "session_id" not in step.arguments:
                # As a model would, type into the command that was started last.
                said = " ".join(entry.text for entry in body.history if isinstance(entry, ToolOutput))
                sessions = re.findall(r"session.id\W+(\d+)", said, re.IGNORECASE) or [0]
                return self.act(Call(step.tool, {"session_id": int(sessions[-1]), **step.arguments}), body)
            case Call():
                if any(tool.name == step.tool for tool in body.tools):
                    return ToolCall(step.tool, step.arguments, free_form=isinstance(step.arguments, str))
                if "exec" not in self.tools(body):
                    return self._call(body, step.tool, step.arguments)
                # Code mode leaves some tools out of the request and tells the model to look them up in ALL_TOOLS.
                name = json.dumps(step.tool)
                found = f"{name} in tools ? {name} : ALL_TOOLS.find(tool => tool.name.endsWith({name})).name"
                return ToolCall("exec", f"text(await tools[{found}]({json.dumps(step.arguments)}))", free_form=True)
            case Delegate():
                task = {"task_name": "helper", "message": step.prompt, "fork_turns": "none"}
                return self._call(body, "spawn_agent", task)

    def _call(self, body: Body, tool: str, arguments: Any, code: str | None = None) -> ToolCall:
        name = self.offered(body, tool)
        if "exec" in self.tools(body) and "." not in name:
            return ToolCall("exec", code or f"text(await tools.{name}({json.dumps(arguments)}))", True, inner=name)
        return ToolCall(name, arguments, free_form=isinstance(arguments, str))

    def result(self, output: ToolOutput) -> ToolResult:
        header, _, text = output.text.partition("Output:\n")
        with suppress(ValueError, TypeError, KeyError):
            fields = json.loads(text)
            return ToolResult(fields["output"], fields.get("exit_code"))
        if exited := re.search(r"exited with code (\d+)", header):
            return ToolResult(text, int(exited[1]))
        succeeded = header.startswith(("Script completed", "Wall time", "Exit code: 0"))
        return ToolResult(text or output.text, 0 if succeeded else None)

    def side_reply(self, body: Body) -> Step | None:
        """The approval reviewer is a model too. Ours allows, which shows what the harness permits at most."""
        # A program's own output schema may have an `outcome` as well, but its requests are no subagent's.
        subagent = "x-openai-subagent" in body.fields["client_metadata"]
        reviews = subagent and "outcome" in body.output_schema.get("properties", {})
        return Report({"outcome": "allow"}) if reviews else None


DIALECT = Codex()
