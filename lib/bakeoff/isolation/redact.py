"""Keep secrets from the model, and them and this machine's paths out of everything that is stored."""

import copy
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from markupsafe import escape
from pydantic import BaseModel

from bakeoff.core import registry
from bakeoff.core.events import Event, Failure, Result, Usage
from bakeoff.core.git import git
from bakeoff.core.masking import MASK, mask
from bakeoff.core.paths import DATA
from bakeoff.core.record import Record, Verification

Model = TypeVar("Model", bound=BaseModel)

#: Shorter values, such as `1` or `true`, are settings and would match ordinary text.
_SHORTEST_SECRET = 8
#: These are the same on every machine, and begin many paths that are not ours.
_COMMON_PATHS = ("/", "/usr", "/usr/local", "/tmp")
#: A value that is part of one of our own words is no secret, and taking it out would break the record.
_OWN_WORDS = " ".join(
    [
        *get_args(Failure),
        "regression test-bug category failing_tests suspect_commit next_step side-effects price-table",
        *(
            f"{name} {get_args(field.annotation)}"
            for model in (Record, Verification, Event, Result, Usage)
            for name, field in model.model_fields.items()
        ),
    ]
)


class Redactor:
    def __init__(self, paths: Mapping[str, str] | None = None, secrets: Iterable[str] = (), scan: bool = False) -> None:
        """`paths` maps a placeholder to the path that it stands for. The vendors' keys are always secrets.

        With `scan`, so is whatever looks like one. That is for a repository's text: a probe has to see its canaries.
        """
        self._scan = scan
        keys = (value for sdk in registry.known().values() for value in sdk.secrets(os.environ))
        self._secrets = [s for s in (*keys, *secrets) if len(s) >= _SHORTEST_SECRET and s not in _OWN_WORDS]
        machine = {"~": str(Path.home()), "<bakeoff>": str(DATA.parent), "<python-base>": sys.base_prefix}
        machine["<python-env>"] = sys.prefix
        self._paths = {path: name for name, path in (machine | dict(paths or {})).items()}
        if workspace := (paths or {}).get("<workspace>"):
            # A test runner may print a path as seen from the repository.
            relative = {os.path.relpath(path, workspace): name for name, path in machine.items()}
            self._paths |= {
                path: name for path, name in relative.items() if path.startswith("../") and path.strip("./")
            }
        self._compile()

    def _compile(self) -> None:
        self._names: dict[str, str] = {}
        patterns: dict[str, str] = {}
        wanted = [(path, name, r"(?![\w-])") for path, name in self._paths.items() if path not in _COMMON_PATHS]
        for value, name, edge in (*wanted, *((secret, MASK, "") for secret in self._secrets)):
            for spelling in (value, json.dumps(value)[1:-1], str(escape(value))):
                self._names[spelling] = name
                # A path is ours only as a whole: /root is not the start of /rooted, nor the end of /srv/root.
                start = rf"(?<![\w.-]{re.escape(spelling)})" if edge else ""
                patterns[spelling] = re.escape(spelling) + start + edge
        self._pattern = re.compile("|".join(patterns[value] for value in sorted(patterns, key=len, reverse=True)))

    def also(self, paths: Mapping[str, str]) -> "Redactor":
        """With more paths, which may reuse a placeholder."""
        wider = Redactor(paths, self._secrets, self._scan)
        wider._paths = self._paths | wider._paths
        wider._compile()
        return wider

    def without_those_in(self, repo: Path, commit: str) -> "Redactor":
        """For the model, and for files that programs read.

        A value that the repository holds already, such as `production`, stays. So do a commit's id and a folder.
        """

        def is_public(value: str) -> bool:
            if os.path.isabs(value) and os.path.isdir(value):  # noqa: PTH112, PTH117 (a long name would raise)
                return True
            if re.fullmatch("[0-9a-f]+", value) and value in git(repo, "rev-list", commit):
                return True
            try:
                # Not as an argument, which every process on the machine could read.
                git(repo, "grep", "--quiet", "--fixed-strings", "-f", "-", commit, stdin=value.encode(errors="replace"))
            except subprocess.CalledProcessError:
                return value in git(repo, "ls-tree", "-r", "--name-only", commit)
            # git would take each line for a pattern of its own.
            return "\n" not in value

        narrower = copy.copy(self)
        narrower._secrets = [secret for secret in self._secrets if not is_public(secret)]
        narrower._compile()
        return narrower

    def report(self, report: Mapping[str, Any]) -> dict[str, Any]:
        """The commit has been resolved, so it is the repository's own, whatever variable holds it too."""
        return {name: value if name == "suspect_commit" else self.value(value) for name, value in report.items()}

    def hide(self, text: str, command: str = "") -> str:
        """Without secrets, but with its paths, which a model needs."""
        return mask(text, self._secrets, command) if len(text) >= _SHORTEST_SECRET else text

    def text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._names[found[0]], self.hide(text) if self._scan else text)

    def markup(self, page: str) -> str:
        """In HTML, where a placeholder's brackets would be a tag, and where a picture's bytes are not text."""
        parts = re.split(r"(base64,[A-Za-z0-9+/=]+)", page)
        parts[::2] = map(self.hide, parts[::2]) if self._scan else parts[::2]
        parts[::2] = [self._pattern.sub(lambda found: escape(self._names[found[0]]), part) for part in parts[::2]]
        return "".join(parts)

    def value(self, value: object) -> object:
        return each_text(value, self.text)

    def model(self, model: Model) -> Model:
        return model.model_validate(self.value(model.model_dump(mode="json")))

    def holds_secret(self, text: str) -> bool:
        return any(secret in text for secret in self._secrets)


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    """String by string: in JSON text, a secret made of digits could also match a number."""
    if isinstance(value, dict):
        return {change(key): each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
