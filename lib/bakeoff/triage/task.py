"""The prompts and schemas, which are the same for every SDK."""

import json
from functools import cache, lru_cache
from pathlib import Path
from string import Template
from typing import Any

from bakeoff.core.paths import DATA
from bakeoff.logs.excerpt import excerpt

FOLDER = DATA / "triage"


def prompt(name: str, **values: object) -> str:
    return Template((FOLDER / f"{name}.md").read_text(encoding="utf-8")).substitute(values)


@cache
def schema(name: str = "schema") -> dict[str, Any]:
    return dict(json.loads((FOLDER / f"{name}.json").read_bytes()))


def log_excerpt(log: Path) -> str:
    """Made once for all the SDKs and repeats that share a log."""
    status = log.stat()
    return _excerpt(log, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=32)
def _excerpt(log: Path, _size: int, _modified: int) -> str:
    return excerpt(log)
