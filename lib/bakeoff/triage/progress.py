"""Events, shown as they arrive."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bakeoff.core.events import Event
from bakeoff.core.inert import printable

_LINES_SHOWN = 10


def _line(who: str, event: Event) -> str | None:
    if event.kind not in ("tool-call", "denied", "retry", "cancel", "result"):
        return None
    text = event.result.failure or event.result.status if event.result else event.text
    return printable(f"{who} {event.time:6.1f} s  {event.tool or event.kind}: {text[:90]}")


@contextmanager
def event_feed(name_width: int) -> Iterator[Callable[[str, Event], None]]:
    """In a notebook, the latest lines in one output that is cleared at the end; elsewhere, lines on stderr."""
    latest, lock = deque[str](maxlen=_LINES_SHOWN), threading.Lock()
    output = None
    if "ipykernel" in sys.modules:
        output = sys.modules["IPython"].display.display({"text/plain": "Starting…"}, raw=True, display_id=True)

    def show(who: str, event: Event) -> None:
        if line := _line(who.ljust(name_width), event):
            with lock:
                latest.append(line)
                if output:
                    output.update({"text/plain": "\n".join(latest)}, raw=True)
                else:
                    print(line, file=sys.stderr)

    try:
        yield show
    finally:
        if output:
            output.update({"text/plain": ""}, raw=True)
