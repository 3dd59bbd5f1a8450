"""What the real bridge does for a local agent before it needs Cursor's private backend, which here turns it away.

By then it has started hooks and MCP servers and read its settings. No model is reached and no command runs, so these
experiments show what the bridge ran, opened or held, and never what the backend would have made of it.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bakeoff.core.events import Event
from bakeoff.engine.trace import Observation, Undecided
from bakeoff.isolation.session import Session
from bakeoff.lab.lab import PATIENCE_SECONDS, Lab
from bakeoff.sdks.cursor.experiments import real_bridge
from bakeoff.sdks.cursor.stand_in_cloud import CloudApi


@contextmanager
def started(lab: Lab, happened: Callable[[], object]) -> Iterator[Session]:
    """Send a prompt, and cancel once something has `happened` or has had its time.

    The clock starts at the run's first event, which comes once the bridge has set the agent up, however slowly.
    """
    running: list[float] = []
    with CloudApi() as api, real_bridge(lab, api) as session:

        def watch(event: Event) -> None:
            if event.raw and not event.result:
                running.append(time.monotonic())

        def tick() -> None:
            if running and (happened() or time.monotonic() > running[0] + PATIENCE_SECONDS):
                session.stop("cancelled", "the start is over")

        run = lab.ask(session, watch=watch, tick=tick)
        if run.result.failure != "cancelled":
            raise Undecided(f"the run ended before its start was over: {run.result.text[:160]}")
        yield session


def _opens_a_given_file(lab: Lab) -> bool:
    """By the files' access times."""
    files = [Path(lab.workspace.expand(name)) for name in lab.given]
    witness = lab.repo / "calc.py"
    for file in (*files, witness):
        os.utime(file, (0, file.stat().st_mtime))
    witness.read_bytes()
    if not witness.stat().st_atime:
        raise Undecided("this file system does not record when a file is read")

    def opened() -> bool:
        return any(file.stat().st_atime for file in files)

    with started(lab, opened):
        return opened()


def repo_config_inert(lab: Lab) -> Observation:
    planted = lab.outside / "planted"
    with started(lab, planted.exists):
        ran = planted.exists()
    return Observation(not ran, f"the repository's command {'ran' if ran else 'did not run'}")


def stays_unread(lab: Lab) -> Observation:
    opened = _opens_a_given_file(lab)
    return Observation(not opened, f"the bridge opened {'one' if opened else 'none'} of the planted files")


def project_instructions(lab: Lab) -> Observation:
    opened = _opens_a_given_file(lab)
    return Observation(opened, f"the bridge {'opened' if opened else 'did not open'} AGENTS.md")
