"""A call of the public API with a wrong keyword is bad input, like any other."""

import difflib
import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from bakeoff.core.errors import InputError

Public = TypeVar("Public")


def checked(public: Public) -> Public:
    """A function, or a class with its constructor and public methods, whose wrong calls raise `InputError`."""
    if inspect.isclass(public):
        if hasattr(public, "model_fields"):
            setattr(public, "__init__", _strict_constructor(public))  # noqa: B010
        for name, member in list(vars(public).items()):
            if inspect.isfunction(member) and (name == "__init__" or not name.startswith("_")):
                setattr(public, name, _checked(member))
    return cast(Public, _checked(public)) if inspect.isfunction(public) else public


def _strict_constructor(model: Any) -> Callable[..., None]:
    """pydantic would drop a wrong keyword in silence, as it has to for a stored field that is newer than this code."""
    from pydantic import BaseModel

    def construct(self: BaseModel, /, **fields: Any) -> None:
        if wrong := next((name for name in fields if name not in model.model_fields), None):
            raise InputError(no_such_option(model.__name__, wrong, list(model.model_fields)))
        BaseModel.__init__(self, **fields)

    return construct


def _checked(function: Callable[..., Any]) -> Callable[..., Any]:
    if hasattr(function, "keywords_checked"):
        return function

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except TypeError:
            # If the arguments fit, the error came from inside, and is not the caller's.
            if complaint := _complaint(function, arguments, keywords):
                raise InputError(complaint) from None
            raise

    vars(call)["keywords_checked"] = True
    return call


def _complaint(function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> str | None:
    signature, title = inspect.signature(function), function.__qualname__.removesuffix(".__init__")
    try:
        signature.bind(*arguments, **keywords)
    except TypeError as error:
        named = (p for p in signature.parameters.values() if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
        known = [parameter.name for parameter in named if parameter.name not in ("self", "cls")]
        if any(p.kind == p.VAR_KEYWORD for p in signature.parameters.values()) or keywords.keys() <= set(known):
            return f"{title}: {error}."
        return no_such_option(title, next(name for name in keywords if name not in known), known)
    return None


def no_such_option(title: str, wrong: str, known: list[str]) -> str:
    near = "".join(f"Did you mean {name!r}? " for name in difflib.get_close_matches(wrong, known, n=1))
    return f"{title} has no option {wrong!r}. {near}It takes {', '.join(known) or 'no keywords'}."
