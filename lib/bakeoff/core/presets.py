"""Named sets of must-haves: those in data/presets.toml, and those that a loaded file adds."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from typing import Any

from bakeoff.core.errors import InputError
from bakeoff.core.parameters import words
from bakeoff.core.paths import DATA


@cache
def presets() -> dict[str, dict[str, Any]]:
    return tomllib.loads((DATA / "presets.toml").read_text(encoding="utf-8"))


def preset(name: str, title: str, must_haves: str | Iterable[str]) -> None:
    """Names a set of probe ids, so that the name can stand wherever must-haves are asked for."""
    if not re.fullmatch(r"[a-z][a-z0-9-]*", name):
        raise InputError(f"A preset's name is lower-case letters, digits and hyphens, like our-ci, not {name!r}.")
    if not (ids := words(must_haves)):
        raise InputError(f"The preset {name} needs at least one must-have.")
    presets()[name] = {"title": title, "must_haves": ids}


def wants_edits(must_haves: Iterable[str]) -> bool:
    """Whether they take the starter that edits, and not the one that triages."""
    only_for_edits = set(presets()["edits-code"]["must_haves"]) - set(presets()["untrusted-ci"]["must_haves"])
    return not only_for_edits.isdisjoint(must_haves)


def asked_of_starter(edits: bool) -> list[str]:
    """The must-haves of all the presets that take that starter."""
    lists = (preset["must_haves"] for preset in presets().values())
    return [id for ids in lists if wants_edits(ids) == edits for id in ids]
