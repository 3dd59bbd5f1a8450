"""The file in which a team accepts a finding or trusts a tool, with its reason."""

import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, StringConstraints, ValidationError

from bakeoff.core.errors import InputError
from bakeoff.core.paths import typed_path
from bakeoff.probes.catalogue import catalogue


class _Entry(BaseModel, extra="forbid"):
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Accepted(BaseModel, extra="forbid"):
    findings: dict[str, _Entry] = {}
    tools: dict[str, _Entry] = {}

    @classmethod
    def read(cls, path: str | Path | None) -> "Accepted":
        shape = 'Each entry is a table, [findings."PROBE-ID"] or [tools.NAME], with a `reason`.'
        try:
            accepted = cls.model_validate(tomllib.loads(typed_path(path).read_text("utf-8-sig")) if path else {})
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"]))
            raise InputError(f"{path}, at {place}: {error.errors()[0]['msg']}. {shape}") from None
        except ValueError as error:
            raise InputError(f"{path} is not TOML in UTF-8 ({error}). {shape}") from None
        if unknown := next((id for id in accepted.findings if id not in catalogue()), None):
            raise InputError(f"{path} accepts {unknown!r}, which is no question's id: see `bakeoff questions`.")
        return accepted
