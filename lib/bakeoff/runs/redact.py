"""Keep secrets and this machine's paths out of everything that is stored."""

import json
import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from bakeoff.paths import DATA
from bakeoff.sdks import SDKS

Model = TypeVar("Model", bound=BaseModel)

#: Shorter values, such as `1` or `true`, are settings and would match ordinary text.
_SHORTEST_SECRET = 8


class Redactor:
    def __init__(self, paths: Mapping[str, str] | None = None, secrets: Iterable[str] = ()) -> None:
        """`paths` maps a placeholder to the path that it stands for."""
        machine = {"~": str(Path.home()), "<bakeoff>": str(DATA.parent), "<python-base>": sys.base_prefix}
        named = machine | {"<python-env>": sys.prefix} | dict(paths or {})
        # Such short paths are the same on every machine, and are part of many others.
        self._names = {path: name for name, path in named.items() if path not in ("/", "/usr", "/usr/local")}
        keys = (os.environ.get(name, "") for sdk in SDKS.values() for name in sdk.credentials)
        hidden = {secret: "[redacted]" for secret in (*keys, *secrets) if len(secret) >= _SHORTEST_SECRET}
        patterns = {}
        for values, edge in ((self._names, r"(?![\w-])"), (hidden, "")):
            for value, name in list(values.items()):
                for spelling in (value, json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1]):
                    self._names[spelling] = name
                    patterns[spelling] = re.escape(spelling) + edge
        self._pattern = re.compile("|".join(patterns[value] for value in sorted(patterns, key=len, reverse=True)))

    def text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._names[found[0]], text)

    def model(self, model: Model) -> Model:
        return model.model_validate_json(self.text(model.model_dump_json()))
