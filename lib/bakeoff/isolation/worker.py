"""The worker: one process per session. Reads pickled commands, drives the SDK, and writes events as JSON lines."""

import importlib
import os
import pickle
import queue
import re
import tempfile
import threading
import time
import traceback
from collections import Counter
from contextlib import suppress
from typing import Any, cast

from pydantic_core import to_json

from bakeoff.core.events import Emit, Event, Failure, Result
from bakeoff.core.inert import well_formed
from bakeoff.core.recipe import Code, Unsupported
from bakeoff.core.sdk import Driver

#: Of one command's output while it runs. Its result has whatever the SDK keeps of the whole.
_MOST_STREAMED_CHARACTERS = 1_000_000
#: What Python says when a recipe uses a keyword, a name or an enum's member that this version of the SDK lacks.
_NO_SUCH_NAME = re.compile(
    r"unexpected keyword argument|^cannot import name|^(module|type object) \S+ has no attribute"
)


def main(commands_fd: int, events_fd: int) -> None:
    for descriptor in (commands_fd, events_fd):
        os.set_inheritable(descriptor, False)
    # Standard input is the host's lifeline, which nothing that a run starts may hold or read.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    commands, events = os.fdopen(commands_fd, "rb"), os.fdopen(events_fd, "wb")
    started, lock = time.monotonic(), threading.Lock()
    streamed = Counter[str | None]()

    def emit(event: Event) -> None:
        if event.kind == "tool-output":
            if streamed[event.call_id] > _MOST_STREAMED_CHARACTERS:
                return
            streamed[event.call_id] += len(event.text)
        event.time = round(time.monotonic() - started, 4)
        line = _as_json(event).encode() + b"\n"
        with lock:
            events.write(line)
            events.flush()

    try:
        environment, cwd, log = pickle.load(commands)
        os.environ.clear()
        os.environ.update(environment)
        # The host may have looked up its own temporary folder and time zone already.
        tempfile.tempdir = None
        time.tzset()
        os.chdir(cwd)
        for descriptor in (1, 2):
            os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
        kind, recipe = pickle.load(commands)
        driver: Driver = (importlib.import_module(kind).Driver if isinstance(kind, str) else kind)(Code(recipe), emit)
    except Exception as error:
        return emit(_failed(error))
    turns: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(commands, driver, turns, emit), daemon=True).start()
    while turn := turns.get():
        prompt, role = turn
        emit(Event(kind="prompt", text=prompt))
        try:
            driver.turn(prompt, role)
        except Exception as error:
            emit(_failed(error))
    driver.close()


def _as_json(event: Event) -> str:
    """An agent's text can hold half of a surrogate pair, which pydantic would refuse to write."""
    fields = well_formed(event.model_dump(exclude_defaults=True))
    return to_json(fields, fallback=lambda value: well_formed(repr(value)), inf_nan_mode="null").decode()


def _listen(commands: Any, driver: Driver, turns: queue.SimpleQueue[Any], emit: Emit) -> None:
    with suppress(EOFError):
        while True:
            command = pickle.load(commands)
            if command == "cancel":
                emit(Event(kind="cancel"))
                # The turn may have ended meanwhile, and then some SDKs raise.
                with suppress(Exception):
                    driver.cancel()
            elif command[1] == "steer":
                try:
                    cast(Any, driver).steer(command[0])
                except Exception as error:
                    emit(_failed(error))
            else:
                turns.put(command)
    turns.put(None)


def _failed(error: Exception) -> Event:
    traceback.print_exception(error)
    failure: Failure = (
        "unsupported" if isinstance(error, Unsupported) or _NO_SUCH_NAME.search(str(error)) else "harness"
    )
    text = f"{type(error).__name__}: {error}"
    return Event(kind="result", result=Result(status="raised", failure=failure, text=text))
