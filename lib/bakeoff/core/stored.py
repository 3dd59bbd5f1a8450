"""Reading and writing the JSON files of a results folder."""

import json
import os
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from bakeoff.core.errors import InputError
from bakeoff.core.inert import well_formed

FORMAT = 1

Model = TypeVar("Model", bound=BaseModel)


class Damaged(InputError):
    """A stored file that can't be understood."""

    def __init__(self, path: object, why: str) -> None:
        super().__init__(path, why)
        self.why = why

    def __str__(self) -> str:
        return f"{self.args[0]} is damaged, or was not written by bakeoff ({self.why})."


def read_stored(model: type[Model], path: Path) -> Model:
    """Every JSON file that is read back comes through here. Ours have a `format`, and a newer one is refused."""
    try:
        fields = json.loads(path.read_bytes())
        if "format" in model.model_fields and fields["format"] > FORMAT:
            raise InputError(f"{path} has format {fields['format']}, which is newer than {FORMAT}: upgrade bakeoff.")
        return model.model_validate(fields)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        why = first["msg"].removeprefix("Value error, ")
        raise Damaged(path, f"{'.'.join(map(str, first['loc']))[:100]}: {why}".lstrip(": ")) from None
    except (ValueError, RecursionError):
        raise Damaged(path, "it is cut short, or is not JSON") from None
    except (KeyError, TypeError):
        raise Damaged(path, "it gives no format") from None


def write_atomically(path: Path, text: str) -> None:
    """A reader, or a later run after a crash or a full disk, finds the old file or the new one and never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        with partial.open("w", encoding="utf-8", newline="") as file:
            file.write(well_formed(text))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
