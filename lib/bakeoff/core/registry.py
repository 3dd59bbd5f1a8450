"""The SDKs, by name: each folder of `bakeoff.sdks`, and those that the user has loaded."""

import importlib
import pkgutil
from collections.abc import Iterable
from functools import cache

from bakeoff.core.errors import InputError
from bakeoff.core.parameters import words
from bakeoff.core.sdk import Sdk


@cache
def sdks() -> dict[str, Sdk]:
    folders = pkgutil.iter_modules(importlib.import_module("bakeoff.sdks").__path__, "bakeoff.sdks.")
    found: list[Sdk] = [importlib.import_module(folder.name).SDK for folder in folders if folder.ispkg]
    return {sdk.name: sdk for sdk in found}


def get(name: str) -> Sdk:
    try:
        return sdks()[str(name).strip().lower()]
    except KeyError:
        raise InputError(f"Unknown SDK {name!r}: choose from {', '.join(sdks())}.") from None


def select(names: str | Iterable[str] | None) -> list[Sdk]:
    """The named SDKs, once each, from a list or from text such as `claude,codex`. None means all."""
    chosen = [get(name) for name in (sdks() if names is None else words(names))]
    if not chosen:
        raise InputError(f"No SDK chosen: name one or more of {', '.join(sdks())}.")
    return list(dict.fromkeys(chosen))
