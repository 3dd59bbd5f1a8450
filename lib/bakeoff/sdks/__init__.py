"""One package per SDK. Only its `driver` module imports the vendor's code, and only a worker imports that."""

from collections.abc import Iterable

from bakeoff.errors import InputError
from bakeoff.parameters import words
from bakeoff.sdks.base import Sdk
from bakeoff.sdks.claude import Claude
from bakeoff.sdks.codex import Codex
from bakeoff.sdks.cursor import Cursor

__all__ = ["SDKS", "Sdk", "get", "select"]

SDKS: dict[str, Sdk] = {sdk.name: sdk for sdk in (Claude(), Codex(), Cursor())}


def get(name: str) -> Sdk:
    try:
        return SDKS[str(name).strip().lower()]
    except KeyError:
        raise InputError(f"Unknown SDK {name!r}: choose from {', '.join(SDKS)}.") from None


def select(names: str | Iterable[str] | None) -> list[Sdk]:
    """The named SDKs, once each, from a list or from text such as `claude,codex`. None means all."""
    chosen = [get(name) for name in (SDKS if names is None else words(names))]
    if not chosen:
        raise InputError(f"No SDK chosen: name one or more of {', '.join(SDKS)}.")
    return list(dict.fromkeys(chosen))
