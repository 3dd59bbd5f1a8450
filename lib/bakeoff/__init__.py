"""Compare the Claude Agent, Codex and Cursor SDKs by running them. These names are the whole public API."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bakeoff.core.errors import InputError
    from bakeoff.core.native import native
    from bakeoff.core.steps import Read, Shell, Write
    from bakeoff.workbook import Workbook

__all__ = ["InputError", "Read", "Shell", "Workbook", "Write", "native"]

_MODULES = {"InputError": "core.errors", "native": "core.native", "Workbook": "workbook"}


def __getattr__(name: str) -> Any:
    """Imported on first use, which keeps `bakeoff --help` and the worker host quick."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES.get(name, 'core.steps')}"), name)
