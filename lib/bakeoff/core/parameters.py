"""Values as they arrive from a notebook cell, `papermill -p` or the command line."""

import math
import re
from collections.abc import Iterable

from bakeoff.core.errors import InputError

_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0", "none", ""), False)


def flag(name: str, value: object) -> bool:
    """papermill passes `-p live false` as the text "false", which Python would take for true."""
    try:
        return _FLAGS[str(value).strip().lower()]
    except KeyError:
        raise InputError(f"{name} must be true or false, not {value!r}.") from None


def words(value: str | Iterable[str] | None) -> list[str]:
    """A list, or the one string that papermill makes of it: `a,b`, `a b` or `["a", "b"]`."""
    text = " ".join(map(str, value)) if isinstance(value, Iterable) and not isinstance(value, str) else value
    return re.findall(r"""[^\s,;\[\]'"]+""", "" if text is None else str(text))


def exact_text(name: str, value: object) -> str | None:
    """papermill turns `-p commit 0123456` into 123456, and the digits that were typed cannot be recovered."""
    if value is None or isinstance(value, str):
        return value or None
    raise InputError(
        f"{name} arrived as the number {value!r}, which may not be what was typed: "
        f"quote it in the notebook, or pass it to papermill as `-r {name} VALUE`."
    )


def number(name: str, value: object, *, above: float | None = None, least: float = 0, most: float = math.inf) -> float:
    try:
        parsed = float(str(value))
    except ValueError:
        parsed = math.nan
    if not (math.isfinite(parsed) and least <= parsed <= most and (above is None or parsed > above)):
        lower = f"at least {least:g}" if above is None else f"above {above:g}"
        upper = "" if most == math.inf else f" and at most {most:g}"
        raise InputError(f"{name} must be a number {lower}{upper}, not {value!r}.")
    return parsed


def count(name: str, value: object, most: int) -> int:
    parsed = number(name, value, least=1, most=most)
    if not parsed.is_integer():
        raise InputError(f"{name} must be a whole number, not {value!r}.")
    return int(parsed)
