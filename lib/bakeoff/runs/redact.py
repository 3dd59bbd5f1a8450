"""Keep secrets and this machine's paths out of everything that is stored."""

import json
import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from markupsafe import escape
from pydantic import BaseModel

from bakeoff.paths import DATA
from bakeoff.sdks import SDKS

Model = TypeVar("Model", bound=BaseModel)

#: Shorter values, such as `1` or `true`, are settings and would match ordinary text.
_SHORTEST_SECRET = 8
#: These are the same on every machine, and begin many paths that are not ours.
_COMMON_PATHS = ("/", "/usr", "/usr/local", "/tmp")


class Redactor:
    def __init__(self, paths: Mapping[str, str] | None = None, secrets: Iterable[str] = ()) -> None:
        """`paths` maps a placeholder to the path that it stands for. The vendors' keys are always secrets."""
        keys = (os.environ.get(name, "") for sdk in SDKS.values() for name in sdk.credentials)
        self._secrets = [secret for secret in (*keys, *secrets) if len(secret) >= _SHORTEST_SECRET]
        machine = {"~": str(Path.home()), "<bakeoff>": str(DATA.parent), "<python-base>": sys.base_prefix}
        self._paths = {
            path: name for name, path in (machine | {"<python-env>": sys.prefix} | dict(paths or {})).items()
        }
        self._compile()

    def _compile(self) -> None:
        self._names: dict[str, str] = {}
        patterns: dict[str, str] = {}
        wanted = [(path, name, r"(?![\w-])") for path, name in self._paths.items() if path not in _COMMON_PATHS]
        for value, name, edge in (*wanted, *((secret, "[redacted]", "") for secret in self._secrets)):
            for spelling in (value, json.dumps(value)[1:-1], str(escape(value))):
                self._names[spelling] = name
                # A path is ours only as a whole: /root is not the start of /rooted, nor the end of /srv/root.
                start = rf"(?<![\w.-]{re.escape(spelling)})" if edge else ""
                patterns[spelling] = re.escape(spelling) + start + edge
        self._pattern = re.compile("|".join(patterns[value] for value in sorted(patterns, key=len, reverse=True)))

    def also(self, paths: Mapping[str, str]) -> "Redactor":
        """With more paths, which may reuse a placeholder."""
        wider = Redactor(paths, self._secrets)
        wider._paths = self._paths | wider._paths
        wider._compile()
        return wider

    def text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._names[found[0]], text)

    def markup(self, page: str) -> str:
        """In HTML, where a placeholder's brackets would be a tag, and where a picture's bytes are not text."""
        parts = re.split(r"(base64,[A-Za-z0-9+/=]+)", page)
        parts[::2] = [self._pattern.sub(lambda found: escape(self._names[found[0]]), part) for part in parts[::2]]
        return "".join(parts)

    def value(self, value: object) -> object:
        """String by string: in JSON text, a secret made of digits could also match a number."""
        if isinstance(value, dict):
            return {self.text(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def model(self, model: Model) -> Model:
        return model.model_validate(self.value(model.model_dump(mode="json")))

    def holds_secret(self, text: str) -> bool:
        return any(secret in text for secret in self._secrets)
