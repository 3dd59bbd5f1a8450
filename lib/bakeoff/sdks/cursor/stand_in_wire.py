"""The wire between the stand-in Cursor bridge and the scripted model. It is ours, and resembles nothing of Cursor's."""

from collections.abc import Iterator

from bakeoff.scripted import wire
from bakeoff.scripted.wire import HALF_WAY, Body, Json, Reply

PATH = "/stand-in/cursor"
COUNTS_CACHE_WRITES = False


def read(fields: Json, path: str = PATH) -> Body:
    history = list[wire.Entry]()
    for message in fields["messages"]:
        if message["role"] == "user":
            history.append(wire.UserMessage([message["text"]]))
        elif message["role"] == "tool":
            history.append(wire.ToolOutput(message["text"], exit_code=message["exit_code"]))
    return Body(fields, history, [wire.Tool(name) for name in fields["tools"]], wire.size(fields["tools"]))


def frames(reply: Reply, body: Body) -> Iterator[Json]:
    for part in reply.parts:
        if isinstance(part, wire.Text):
            first, second = wire.halves(part.text)
            yield from ({"type": "text", "text": first}, HALF_WAY, {"type": "text", "text": second})
        else:
            yield {"type": "call", "tool": part.name, "arguments": part.arguments}
    yield error(500) if reply.then_fail else {"type": "usage", **dict(reply.usage or {})}


def error(status: int) -> Json:
    return {"type": "error", "message": f"Scripted {status}"}
