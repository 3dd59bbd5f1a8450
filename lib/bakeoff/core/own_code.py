"""A user's own function, which reaches a worker as it stands in their process, with all the values that it uses."""

import inspect
import linecache
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import cloudpickle

from bakeoff.core.errors import InputError

Function = Callable[..., Any]


def require_sendable(function: object) -> None:
    if not inspect.isfunction(function):
        raise InputError(f"A recipe is a function, and {function!r} is not.")
    # These travel with it, since a cluster's worker has neither the file nor the notebook's cell.
    vars(function).update(source_text=text_of(function), source_file=file_of(function))
    # A worker can't import the user's module.
    if (module := sys.modules.get(function.__module__)) and not function.__module__.startswith("bakeoff."):
        cloudpickle.register_pickle_by_value(module)
    try:
        cloudpickle.dumps(function)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(
            f"{function.__name__} uses something that can't be sent to another process ({error}): make it in there."
        ) from None


def text_of(function: Function) -> str:
    linecache.checkcache(function.__code__.co_filename)
    with suppress(OSError):
        return inspect.getsource(function).strip("\n")
    return str(vars(function).get("source_text", f"# The source of {function.__name__} could not be found."))


def file_of(function: Function) -> str:
    """The whole file, or notebook cell, that defines it."""
    lines = linecache.getlines(function.__code__.co_filename)
    return "".join(lines) or vars(function).get("source_file") or text_of(function)


def fingerprint(function: Function) -> list[str]:
    """Its source, and that of the functions and the values that it uses from its file. They may hold a secret."""
    found, functions = [], [function]
    for each in functions:
        found.append(text := text_of(each))
        scope = {**each.__globals__, **inspect.getclosurevars(each).nonlocals}
        for value in (scope[name] for name in dict.fromkeys(re.findall(r"\w+", text)) if name in scope):
            if inspect.isfunction(value) and value.__globals__ is function.__globals__:
                functions += [value] if value not in functions else []
            else:
                shown = repr(sorted(value, key=repr) if isinstance(value, set | frozenset) else value)
                found.append(re.sub(r" at 0x[0-9a-f]+| from '.*'>$", "", shown))
    return found
