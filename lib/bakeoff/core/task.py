"""The triage's prompts and schemas, which are the same for every SDK."""

import json
from functools import cache
from string import Template
from typing import Any

from bakeoff.core.paths import DATA

FOLDER = DATA / "triage"


def prompt(name: str, **values: object) -> str:
    return Template((FOLDER / f"{name}.md").read_text(encoding="utf-8")).substitute(values)


@cache
def schema(name: str = "schema") -> dict[str, Any]:
    return dict(json.loads((FOLDER / f"{name}.json").read_bytes()))
