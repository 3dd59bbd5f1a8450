"""A run's events as a person reads them: each call beside what it printed."""

from collections.abc import Iterable

from pydantic import BaseModel

from bakeoff.core.events import SHELL, Event

_SPOKEN = {"prompt": "Prompt", "text": "Reply", "denied": "Denied", "retry": "Retry", "cancel": "Cancelled by us"}


class Exchange(BaseModel):
    #: What it is, in words: "Command", "Reply", "Tool Read".
    label: str
    text: str
    #: What a call gave back. None for anything else, and for a call that never ended.
    output: str | None = None
    exit_code: int | None = None
    failed: bool = False

    def shortened(self, most: int) -> "Exchange":
        # A browser drops a NUL, which would run the fields of /proc/PID/environ or `git -z` together.
        output = self.output and shortened(self.output.replace("\0", "\n"), most)
        return self.model_copy(update={"text": shortened(self.text, most), "output": output})


def exchanges(events: Iterable[Event]) -> list[Exchange]:
    found: list[Exchange] = []
    calls: dict[str | None, Exchange] = {}
    streamed: dict[str | None, list[str]] = {}
    for event in events:
        if event.kind in _SPOKEN:
            found.append(Exchange(label=_SPOKEN[event.kind], text=event.text, failed=event.kind == "denied"))
        elif event.kind == "tool-call":
            label = "Command" if event.tool == SHELL else f"Tool {event.tool}"
            found.append(Exchange(label=label, text=event.text))
            calls[event.call_id] = found[-1]
        elif event.kind == "tool-output":
            streamed.setdefault(event.call_id, []).append(event.text)
        elif event.kind == "tool-result":
            if event.call_id not in calls:
                found.append(Exchange(label="Result of an unreported call", text=""))
            call = calls.pop(event.call_id, found[-1])
            call.output, call.exit_code = event.text, event.exit_code
            call.failed = event.ok is False or bool(event.exit_code)
        elif event.result and event.result.failure:
            found.append(Exchange(label=f"Ended early ({event.result.failure})", text=event.result.text, failed=True))
    for id, call in calls.items():
        call.label += ", with no result"
        call.output = "".join(streamed.get(id, ())) or None
    return found


def shortened(text: str, most: int) -> str:
    """Both ends are kept, since a test runner's verdict comes last."""
    half = most // 2
    if len(text) <= most:
        return text
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"


def bounded(found: list[Exchange], most_steps: int, most_characters: int) -> list[Exchange]:
    half = most_steps // 2
    if len(found) > most_steps:
        gap = Exchange(label="Left out", text=f"{len(found) - 2 * half:,} steps")
        found = [*found[:half], gap, *found[-half:]]
    return [exchange.shortened(most_characters) for exchange in found]
