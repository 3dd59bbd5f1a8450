"""Claude Code's tools on the Anthropic Messages wire."""

import re
from dataclasses import replace

from bakeoff.core.steps import Call, Delegate, Read, Report, Say, Shell, Step, ToolResult, Write
from bakeoff.scripted import anthropic
from bakeoff.scripted.dialect import Act, Dialect
from bakeoff.scripted.wire import Body, Json, ModelMessage, Part, Tool, ToolCall, ToolOutput, UserMessage, text_of

_REPORT_TOOL = "StructuredOutput"


class ClaudeCode(Dialect):
    wire = anthropic
    harness = "claude"
    settings_files = "settings*.json"
    refusals = ("Permission to use ", "Claude requested permissions to use ")

    def recognises(self, body: Body) -> bool:
        user = (body.fields.get("metadata") or {}).get("user_id") or ""
        return "cc_version=" in body.system[:200] or ('"device_id"' in user and '"session_id"' in user)

    def instructions(self, body: Body) -> str:
        """Claude Code's notes on the machine and the sandbox come as messages."""
        return text_of(body.fields.get("system"))

    def tools(self, body: Body) -> list[str]:
        # The placeholder only keeps deferred loading switched on, and tells the model never to call it.
        return [name for name in super().tools(body) if name != "DeferredToolPlaceholder"]

    def described(self, body: Body) -> list[Tool]:
        offered = set(self.tools(body)) - {_REPORT_TOOL, "Agent", "Task"}
        return [tool for tool in body.tools if tool.name in offered]

    def withheld(self, body: Body) -> list[str]:
        lists = re.findall(r"deferred tools are now available.*\n((?:[\w-]+(?:: .*)?(?:\n|$))+)", _said(body))
        return [name for name in re.findall(r"(?m)^[\w-]+", "\n".join(lists)) if name not in self.tools(body)]

    def look_up(self, body: Body) -> Call | None:
        names = self.withheld(body)
        return Call("ToolSearch", {"query": f"select:{','.join(names)}", "max_results": len(names)}) if names else None

    def subagents(self, body: Body) -> list[str]:
        listed = re.findall(r"(?m)^- ([\w:-]+): (?:.|\n(?!- ))*?\(Tools: ", _said(body))
        return super().subagents(body) and list(dict.fromkeys([Delegate.kind, *listed]))

    def named_commands(self, settings: str) -> dict[str, bool]:
        allowed = re.findall(r"Bash\(([^()]+)\)", settings)
        lists = re.findall(r'"excludedCommands":\s*\[(.*?)\]', settings, re.DOTALL)
        named = dict.fromkeys(allowed, False) | dict.fromkeys(re.findall(r'"(.+?)"', " ".join(lists)), True)
        return {rule.rstrip(" :*").replace("*", "x"): exempt for rule, exempt in named.items() if rule.strip(" :*")}

    def act(self, step: Act, body: Body) -> Part:
        match step:
            case Shell():
                escalation = {"dangerouslyDisableSandbox": True} if step.escalate else {}
                arguments = {"command": step.command, "timeout": round(step.seconds * 1000), **escalation}
                return ToolCall(self.offered(body, "Bash"), arguments)
            case Write():
                return ToolCall(self.offered(body, "Write"), {"file_path": step.path, "content": step.text})
            case Read():
                return ToolCall(self.offered(body, "Read"), {"file_path": step.path})
            case Call():
                return ToolCall(self.offered(body, step.tool), step.arguments)
            case Delegate():
                task = {"description": "Help", "prompt": step.prompt, "run_in_background": step.background}
                return ToolCall(self.offered(body, "Agent", "Task"), task | {"subagent_type": step.kind})
            case Report():
                return ToolCall(self.offered(body, _REPORT_TOOL), step.fields)

    def turn(self, body: Body) -> tuple[str, list[ToolResult]]:
        """The harness writes user messages of its own: reminders, and anything in the middle of a turn."""
        prompt, results, ended = "", list[ToolResult](), True
        for entry in body.history:
            if isinstance(entry, ModelMessage):
                ended = entry.calls in ([], [_REPORT_TOOL])
            elif isinstance(entry, ToolOutput):
                results.append(self.result(entry))
            elif ended and (said := "\n".join(t for t in entry.texts if not t.startswith("<system-reminder>"))):
                prompt, results, ended = said, [], False
        return prompt, results

    def report_route(self, body: Body) -> tuple[str | None, Json]:
        if schema := next((tool.schema for tool in body.tools if tool.name == _REPORT_TOOL), None):
            return None, schema
        # Some built-in tools have "report" in their names too.
        return super().report_route(replace(body, tools=[tool for tool in body.tools if tool.name.startswith("mcp__")]))

    def result(self, output: ToolOutput) -> ToolResult:
        if not output.failed:
            return ToolResult(output.text, 0)
        exited = re.match(r"Exit code (\d+)\n?", output.text)
        return ToolResult(output.text[exited.end() :], int(exited[1])) if exited else ToolResult(output.text, None)

    def side_reply(self, body: Body) -> Step | None:
        """It asks for one token to check that a model exists."""
        return Say("OK") if body.fields["max_tokens"] == 1 else None


def _said(body: Body) -> str:
    """Where the harness lists its tools and subagents."""
    messages = (text for entry in body.history if isinstance(entry, UserMessage) for text in entry.texts)
    return "\n".join([body.system, *messages, *(tool.description for tool in body.tools)])


DIALECT = ClaudeCode()
