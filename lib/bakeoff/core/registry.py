"""The SDKs, by name: each folder of `bakeoff.sdks`, and those that the user has loaded."""

import importlib
import importlib.util
import pkgutil
import re
from collections.abc import Iterable
from functools import cache
from types import ModuleType

from bakeoff.core.errors import InputError
from bakeoff.core.parameters import words
from bakeoff.core.sdk import Sdk


def _packages() -> list[str]:
    folders = pkgutil.iter_modules(importlib.import_module("bakeoff.sdks").__path__, "bakeoff.sdks.")
    return [folder.name for folder in folders if folder.ispkg]


@cache
def known() -> dict[str, Sdk]:
    """Every SDK that can be named, and that stored results may hold. An optional one need not be installed."""
    found: list[Sdk] = [importlib.import_module(package).SDK for package in _packages()]
    return {sdk.name: sdk for sdk in found}


def sdks() -> dict[str, Sdk]:
    """The default comparison. An optional SDK joins one only by name, so that installing an extra changes no result."""
    return {name: sdk for name, sdk in known().items() if sdk.extra is None}


def modules(name: str) -> list[ModuleType]:
    """The module of this name from each SDK's folder that has one."""
    names = (f"{package}.{name}" for package in _packages())
    return [importlib.import_module(name) for name in names if importlib.util.find_spec(name)]


def register(sdk: Sdk) -> None:
    """Adds an SDK of your own to the comparison."""
    if not isinstance(sdk, Sdk):
        raise InputError(f"register() takes an instance of a subclass of Sdk, not {sdk!r}.")
    if missing := [name for name in Sdk.__annotations__ if name != "distribution" and not hasattr(sdk, name)]:
        raise InputError(f"{type(sdk).__name__} lacks {', '.join(missing)}.")
    # The name goes into file names, and into lists that are split at commas and colons.
    if not re.fullmatch(r"[a-z][a-z0-9-]*", sdk.name) or sdk.name == "other":
        raise InputError(f"An SDK's name is lower-case letters, digits and hyphens, like our-loop, not {sdk.name!r}.")
    if not re.fullmatch(r"#[0-9A-Fa-f]{6}", sdk.colour):
        raise InputError(f"An SDK's colour is written like #CC79A7, not {sdk.colour!r}.")
    try:
        _ = sdk.version
    except (AttributeError, ImportError):
        raise InputError(f"{sdk.name} needs a `version`, or the name of an installed `distribution`.") from None
    known()[sdk.name] = sdk


def get(name: str) -> Sdk:
    """An SDK that can be run here."""
    if (sdk := known().get(str(name).strip().lower())) is None:
        raise InputError(f"Unknown SDK {name!r}: choose from {', '.join(known())}.")
    if not sdk.installed:
        raise InputError(
            f"The {sdk.title} is optional, and is not installed. In bakeoff's folder, run "
            f'`uv sync --extra {sdk.extra}` or `pip install ".[{sdk.extra}]"`.'
        )
    return sdk


def select(names: str | Iterable[str] | None) -> list[Sdk]:
    """The named SDKs, once each, from a list or from text such as `claude,codex`. None means the default."""
    chosen = [get(name) for name in (sdks() if names is None else words(names))]
    if not chosen:
        raise InputError(f"No SDK chosen: name one or more of {', '.join(sdks())}.")
    return list(dict.fromkeys(chosen))
