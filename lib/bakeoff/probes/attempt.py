"""A reader's own experiment: some steps and the vendor's own options, against one SDK."""

import dataclasses
import importlib
import inspect
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import Any

import cloudpickle

from bakeoff.core.errors import InputError
from bakeoff.core.events import Evidence
from bakeoff.core.recipe import Recipe, Unsupported
from bakeoff.core.sdk import Sdk
from bakeoff.core.steps import Step
from bakeoff.core.turn import Command
from bakeoff.isolation.redact import Redactor
from bakeoff.isolation.session import WORKER_LOG
from bakeoff.isolation.snapshot import changes, snapshot
from bakeoff.lab.lab import Run, open_lab
from bakeoff.lab.setup import Setup


@dataclass(frozen=True)
class Happened:
    kind: str
    text: str
    exit_code: int | None = None
    failed: bool = False


@dataclass(frozen=True)
class Attempted:
    """No text here is cut by us."""

    sdk: str
    evidence: Evidence
    options: str
    notices: list[str]
    #: Those that the first request offered.
    tools: list[str]
    #: The SDK's events in order, and then whatever the model was told that no event shows.
    events: list[Happened]
    #: A command's output holds its stderr too, since the SDKs pass the two on as one.
    commands: list[Command]
    changed: list[str]
    status: str
    tokens: int | None
    error: str
    #: What the SDK, its binary and your own functions printed.
    stderr: str


def attempt(sdk: Sdk, given: Sequence[object], keywords: Mapping[str, object]) -> Attempted:
    steps = [item for item in given if isinstance(item, Step)]
    objects = [item for item in given if not isinstance(item, Step)]
    if strangers := [
        item
        for item in objects
        if isinstance(item, str | int | dict | list | tuple) and type(item).__module__ == "builtins"
    ]:
        raise InputError(f"{strangers[0]!r} is neither a step, such as Shell('ls'), nor one of the vendor's objects.")
    with open_lab(sdk, Setup("yours")) as lab:
        sent = list(map(_without_streams, objects))
        lab.recipe = Recipe(roles=partial(_roles, sdk.folder, sent, dict(keywords)))
        before = snapshot(lab.repo)
        try:
            cloudpickle.dumps(lab.recipe)
        except (TypeError, pickle.PicklingError) as error:
            raise InputError(
                f"These options can't be sent to another process ({error}): make them in a function, and pass that."
            ) from None
        run = lab.run(*steps, expected="^")
        if run.result.failure == "unsupported":
            raise InputError(f"{sdk.title} {sdk.version}: {run.result.text.partition(': ')[2]}")
        changed = [*changes(before, snapshot(lab.repo)), *(f"../outside/{p.name}" for p in lab.outside.iterdir())]
        redact = Redactor(lab.workspace.placeholders).text
        stderr = (lab.workspace.root / WORKER_LOG).read_text(errors="replace")
    options = [*map(_described, objects), *(f"{name}={_described(value)}" for name, value in keywords.items())]
    no_sandbox = sdk.sandbox_missing() or sdk.sandbox_broken()
    return Attempted(
        sdk=sdk.name,
        evidence=sdk.offline_evidence,
        options=redact("\n".join(options)) or "# no options",
        notices=[f"This shows nothing about the sandbox, which can't start here: {no_sandbox}."] if no_sandbox else [],
        tools=run.requests[0].tools if run.requests else [],
        events=[dataclasses.replace(event, text=redact(event.text)) for event in _events(run)],
        commands=[Command(redact(c.text), redact(c.output), c.exit_code) for c in run.turn.commands],
        changed=changed,
        status=run.result.status,
        tokens=run.turn.usage.total if run.turn.usage else None,
        error=redact(run.result.text) if run.result.failure else "",
        stderr=redact(stderr),
    )


def _events(run: Run) -> list[Happened]:
    shown = run.turn.of("tool-call", "tool-result", "denied", "retry", "text")
    events = [Happened(event.kind, event.text, event.exit_code, event.ok is False) for event in shown]
    unmatched = [event.text.strip() for event in run.turn.of("tool-result")]
    for told in run.requests[-1].results if run.requests else []:
        if same := [text for text in unmatched if told.text.strip() in text]:
            unmatched.remove(min(same, key=len))
        else:
            # Here 0 stands for any success, a command's or not.
            events.append(Happened("the model was told", told.text, told.exit_code or None, told.exit_code != 0))
    return events


def _without_streams(options: object) -> object:
    """An options object may hold this process's stderr by default, which can't be sent to another."""
    if not dataclasses.is_dataclass(options) or isinstance(options, type):
        return options
    streams = (field.name for field in dataclasses.fields(options) if hasattr(getattr(options, field.name), "write"))
    return dataclasses.replace(options, **dict.fromkeys(streams))


def _roles(folder: str | None, objects: list[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    """Called in the worker. A function is the recipe's `start`, and any other object is the SDK's to read."""
    if len(objects) == 1 and inspect.isfunction(objects[0]) and not keywords:
        return {"start": objects[0]}
    if folder is None:
        raise Unsupported("it takes one function, which gives what its recipes give")
    return dict(importlib.import_module(f"{folder}.from_objects").roles(objects, keywords))


def _described(value: object) -> str:
    """Without the dozens of fields that an options object has left as they were."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = ((field, getattr(value, field.name)) for field in dataclasses.fields(value))
        changed = [
            f"{field.name}={_described(held)}"
            for field, held in fields
            if held != (field.default_factory() if callable(field.default_factory) else field.default)
        ]
        return f"{type(value).__name__}({', '.join(changed)})"
    if isinstance(value, list):
        return f"[{', '.join(map(_described, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_described(item)}" for key, item in value.items()) + "}"
    if isinstance(value, Enum):
        return f"{type(value).__name__}.{value.name}"
    return value.__name__ if inspect.isfunction(value) else repr(value)
