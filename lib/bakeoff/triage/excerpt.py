"""Choosing the lines of a CI log that an agent is shown first."""

from collections import deque
from pathlib import Path

from bakeoff.triage import logs

MAX_LINES = 200


def excerpt(path: Path) -> str:
    """At most 200 lines and 40 kB of the log, each as `N: text`."""
    logs.check_log(path)
    tail = deque(logs.lines(path), MAX_LINES)
    return "\n".join(f"{number}: {text}".encode()[:198].decode(errors="ignore") for number, text in tail)
