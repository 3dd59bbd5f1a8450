"""Whether a patch changes what has to be installed before the tests run."""

import json
import re
import tomllib
from collections.abc import Callable
from typing import Any

from bakeoff.triage.patch import Entry, Tree, changed

# Cargo, Go, Maven and Bundler are left out: their test commands read the manifest, and fail if a package is missing.
_LISTS = re.compile(
    r"(^|/)(([^/]*[-_.])?(requirements|constraints)([-_./][^/]*)?\.(txt|in)|setup\.(py|cfg)|Pipfile(\.lock)?|"
    r"(uv|poetry|pdm|yarn|bun|composer)\.lock|pylock\.toml|(package-lock|npm-shrinkwrap)\.json|pnpm-lock\.yaml|"
    r"(environment|conda-lock)\.ya?ml)$"
)
#: These hold other settings too.
_READERS: dict[str, Callable[[str], Any]] = {
    "pyproject.toml": tomllib.loads,
    "package.json": json.loads,
    "composer.json": json.loads,
}
_SECTIONS = re.compile("dependenc|require|overrides|resolutions|sources", re.IGNORECASE)


def changed_manifests(old: Tree, new: Tree, text: Callable[[Entry | None], str]) -> list[str]:
    return [path for path in changed(old, new) if differ(path, text(old.get(path)), text(new.get(path)))]


def differ(path: str, old: str, new: str) -> bool:
    if not (read := _READERS.get(path.rpartition("/")[2])):
        return bool(_LISTS.search(path))
    try:
        return _wanted(old and read(old)) != _wanted(new and read(new))
    except ValueError:
        return True


def _wanted(table: object) -> dict[str, object]:
    """Its sections that name packages, at any depth."""
    items = table.items() if isinstance(table, dict) else ()
    return {name: part for name, value in items if (part := value if _SECTIONS.search(name) else _wanted(value))}
