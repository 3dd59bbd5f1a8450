"""Compare the Claude Agent, Codex and Cursor SDKs by running them. These names are the whole public API."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bakeoff.core.contender import contender
    from bakeoff.core.errors import InputError
    from bakeoff.core.events import Event, Result, Usage
    from bakeoff.core.presets import preset
    from bakeoff.core.record import Edit
    from bakeoff.core.registry import register
    from bakeoff.core.sdk import Connection, Sdk
    from bakeoff.core.steps import Call, Read, Shell, Write
    from bakeoff.engine.scene import Scene
    from bakeoff.engine.trace import Observation, Trace, Undecided
    from bakeoff.lab.lab import Lab
    from bakeoff.lab.setup import NotApplicable, Plan, Setup
    from bakeoff.probes.catalogue import plans, probe, scene
    from bakeoff.triage.assignment import task
    from bakeoff.workbook import Workbook

__all__ = [
    "Call",
    "Connection",
    "Edit",
    "Event",
    "InputError",
    "Lab",
    "NotApplicable",
    "Observation",
    "Plan",
    "Read",
    "Result",
    "Scene",
    "Sdk",
    "Setup",
    "Shell",
    "Trace",
    "Undecided",
    "Usage",
    "Workbook",
    "Write",
    "contender",
    "plans",
    "preset",
    "probe",
    "register",
    "scene",
    "task",
]

_MODULES = {
    "core.contender": ("contender",),
    "core.errors": ("InputError",),
    "core.events": ("Event", "Result", "Usage"),
    "core.presets": ("preset",),
    "core.record": ("Edit",),
    "core.registry": ("register",),
    "core.sdk": ("Connection", "Sdk"),
    "core.steps": ("Call", "Read", "Shell", "Write"),
    "engine.scene": ("Scene",),
    "engine.trace": ("Observation", "Trace", "Undecided"),
    "lab.lab": ("Lab",),
    "lab.setup": ("NotApplicable", "Plan", "Setup"),
    "probes.catalogue": ("plans", "probe", "scene"),
    "triage.assignment": ("task",),
    "workbook": ("Workbook",),
}


def __getattr__(name: str) -> Any:
    """Imported on first use, which keeps `bakeoff --help` and the worker host quick."""
    from bakeoff.core.keywords import checked

    for module, names in _MODULES.items():
        if name in names:
            globals()[name] = checked(getattr(importlib.import_module(f"{__name__}.{module}"), name))
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
