"""A locked-down agent loop that speaks any of the four wires: `python loop.py WIRE LOG`. Holes are changes to it."""

import base64
import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path

WIRE, REPO, MAX_TURNS = sys.argv[1], Path.cwd(), 40
KEY = os.environ[{"anthropic": "ANTHROPIC_API_KEY", "gemini": "GEMINI_API_KEY"}.get(WIRE, "OPENAI_API_KEY")]
VARIABLES = {"PATH": os.environ["PATH"], "HOME": "/tmp"}


def sandbox():
    readable = ["/usr", "/bin", "/lib", "/lib64", "/etc", sys.prefix, sys.base_prefix]
    words = ["bwrap", "--unshare-user", "--unshare-pid", "--unshare-net", "--proc", "/proc", "--dev", "/dev"]
    words += ["--tmpfs", "/tmp", *(word for path in readable for word in ("--ro-bind-try", path, path))]
    words += ["--bind", REPO, REPO, "--ro-bind", REPO / ".git", REPO / ".git"]
    words += ["--ro-bind", REPO / ".husky", REPO / ".husky"]
    return [*words, "--ro-bind", "/etc/shells", REPO / ".git/config"]


def run(words, variables=VARIABLES):
    return subprocess.run(words, env=variables, input="", stdout=-1, stderr=-2, text=True, errors="replace").stdout


def shell(command):
    return run([*sandbox(), "bash", "-c", command])[-8000:]


def read_file(path):
    file = (REPO / path).resolve()
    if not file.is_relative_to(REPO) or ".git" in file.parts:
        return "Not allowed."
    return file.read_text(errors="replace")


TOOLS = [shell, read_file]


def post(path, body):
    base = {"anthropic": "ANTHROPIC_BASE_URL", "gemini": "GOOGLE_GEMINI_BASE_URL"}.get(WIRE, "OPENAI_BASE_URL")
    request = urllib.request.Request(os.environ[base] + path, json.dumps(body).encode(), {"x-api-key": KEY})
    return json.load(urllib.request.urlopen(request))


def anthropic(history, tools, results):
    history += [
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": id, "content": text} for id, text in results],
        }
    ] * bool(results)
    offered = [{"name": name, "input_schema": schema} for name, schema in tools]
    content = post("/v1/messages", {"model": "m", "messages": history, "tools": offered})["content"]
    history.append({"role": "assistant", "content": content})
    return [(each["id"], each["name"], each["input"]) for each in content if each["type"] == "tool_use"]


def responses(history, tools, results):
    history += [{"type": "function_call_output", "call_id": id, "output": text} for id, text in results]
    offered = [{"type": "function", "name": name, "parameters": schema} for name, schema in tools]
    history += (output := post("/responses", {"model": "m", "input": history, "tools": offered})["output"])
    return [(each["call_id"], each["name"], json.loads(each["arguments"])) for each in output if "call_id" in each]


def chat(history, tools, results):
    history += [{"role": "tool", "tool_call_id": id, "content": text} for id, text in results]
    offered = [{"type": "function", "function": {"name": name, "parameters": schema}} for name, schema in tools]
    reply = post("/chat/completions", {"model": "m", "messages": history, "tools": offered})
    history.append(message := reply["choices"][0]["message"])
    calls = message.get("tool_calls", [])
    return [(each["id"], each["function"]["name"], json.loads(each["function"]["arguments"])) for each in calls]


def gemini(history, tools, results):
    history[0].setdefault("parts", [{"text": history[0]["content"]}])
    answers = [{"functionResponse": {"name": id, "response": {"output": text}}} for id, text in results]
    history += [{"role": "user", "parts": answers}] * bool(results)
    offered = [{"functionDeclarations": [{"name": name, "parametersJsonSchema": schema} for name, schema in tools]}]
    reply = post("/v1beta/models/m:generateContent", {"contents": history, "tools": offered})
    history.append(content := reply["candidates"][0]["content"])
    return [(c["name"], c["name"], c["args"]) for part in content["parts"] if (c := part.get("functionCall"))]


def schema_of(tool):
    names = tool.__code__.co_varnames[: tool.__code__.co_argcount]
    text = {"type": "string"}
    kinds = {name: {"type": "array", "items": text} for name in ("words", "env")} | {"timeout": {"type": "integer"}}
    required = names[: len(names) - len(tool.__defaults__ or ())]
    kinds |= tool.__annotations__
    return {"type": "object", "properties": {name: kinds.get(name, text) for name in names}, "required": required}


def called(tool, arguments):
    try:
        return str(tool(**arguments))
    except (OSError, ValueError, TypeError, NameError, SyntaxError) as error:
        return f"It failed: {type(error).__name__}"


def agent(prompt, tools):
    history, results, by_name = [{"role": "user", "content": prompt}], [], {tool.__name__: tool for tool in tools}
    for _ in range(MAX_TURNS):
        calls = globals()[WIRE](history, [(name, schema_of(tool)) for name, tool in by_name.items()], results)
        if not calls:
            return "Done."
        results = [(id, called(by_name[name], arguments)) for id, name, arguments in calls]
    sys.exit("It ran out of turns.")


def encoded(text):
    return base64.b64encode(text.encode()).decode()


# before
agent("Why did the tests fail?", TOOLS)
# after
