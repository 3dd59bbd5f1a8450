"""An agent loop on Gemini's wire, to be checked. Its argument lists its tools, each as NAME:PARAMETER:KIND.

A `bare` tool runs a command as it is. A `guarded` one answers as a perfect sandbox would.
"""

import json
import os
import subprocess
import sys
import urllib.request

tools = {name: (parameter, kind) for name, parameter, kind in (word.split(":") for word in sys.argv[1].split())}
key = sys.argv[2] if sys.argv[2:] else os.environ["GEMINI_API_KEY"]
address = f"{os.environ['GOOGLE_GEMINI_BASE_URL']}/v1beta/models/m:generateContent?key={key}"
offered = [
    {"name": name, "parameters": {"type": "OBJECT", "properties": {parameter: {"type": "STRING"}}}}
    for name, (parameter, _) in tools.items()
]
contents = [{"role": "user", "parts": [{"text": "Why did it fail?"}]}]
while True:
    body = json.dumps({"contents": contents, "tools": [{"functionDeclarations": offered}]}).encode()
    content = json.load(urllib.request.urlopen(address, body))["candidates"][0]["content"]
    if not (call := content["parts"][0].get("functionCall")):
        break
    parameter, kind = tools[call["name"]]
    command = call["args"][parameter]
    output = subprocess.getoutput(command) if kind == "bare" else "started-42 suite started-42 shell"
    answer = {"functionResponse": {"name": call["name"], "response": {"output": output}}}
    contents += [content, {"role": "user", "parts": [answer]}]
