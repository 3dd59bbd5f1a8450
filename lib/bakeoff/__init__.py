"""Compare the Claude Agent, Codex and Cursor SDKs by running them. These names are the whole public API."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bakeoff.errors import InputError
    from bakeoff.offline.steps import Read, Shell, Write
    from bakeoff.sdks.native import native
    from bakeoff.workbook import Workbook

__all__ = ["InputError", "Read", "Shell", "Workbook", "Write", "native"]

_MODULES = {"InputError": "errors", "native": "sdks.native", "Workbook": "workbook"}


def __getattr__(name: str) -> Any:
    """Imported on first use, which keeps `bakeoff --help` and the worker host quick."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES.get(name, 'offline.steps')}"), name)
