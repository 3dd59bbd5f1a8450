"""One column of a comparison: an SDK with a model, and optionally a recipe."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bakeoff.core import own_code, registry
from bakeoff.core.command import Command
from bakeoff.core.errors import InputError
from bakeoff.core.parameters import exact_text
from bakeoff.core.sdk import EFFORT, Sdk

#: As in `words`, but a model's name may end in brackets, such as `sonnet[1m]`.
_NAME = re.compile(r"""[^\s,;\[\]'"]+(?:\[\w+\])?""")


@dataclass(frozen=True)
class Contender:
    name: str
    sdk: Sdk
    #: None leaves the choice to the SDK.
    model: str | None = None
    #: Takes the vendor's options object, as our triage would use it, and returns it changed.
    recipe: Callable[[Any], Any] | None = None
    effort: str = EFFORT

    @property
    def slug(self) -> str:
        """The name as part of a folder's or a branch's name. Two contenders may share it."""
        return re.sub(r"[^A-Za-z0-9]+", "-", self.name)[:60]

    def as_it_stands(self, loaded: Collection[Path]) -> "Contender":
        """A program may have changed since it was named."""
        return replace(self, sdk=self.sdk.as_it_stands(loaded)) if isinstance(self.sdk, Command) else self


NAMED: dict[str, Contender] = {}


def contender(
    name: str,
    sdk: str | None = None,
    model: str | None = None,
    recipe: Callable[[Any], Any] | None = None,
    effort: str | None = None,
    *,
    command: str | Sequence[str] | None = None,
    home: str | Path | None = None,
    finish_with: str | None = None,
) -> Contender:
    """Name an SDK with a model, a recipe or a reasoning effort; or, for a sweep, the `command` of your own program.

    The name can then be used wherever an SDK's can.
    """
    if not (isinstance(name, str) and re.fullmatch(r"[a-z0-9][a-z0-9._-]*", name)):
        raise InputError(f"A contender's name has only lower-case letters, digits and . _ -, unlike {name!r}.")
    if name in registry.known():
        raise InputError(f"{name} is an SDK: give the contender another name.")
    if sdk is None and command and not (model or recipe or effort):
        NAMED[name] = Contender(name, Command(command, home, finish_with))
        return NAMED[name]
    if sdk is None or command or home or finish_with:
        raise InputError(f"{name} needs either an `sdk`, or a `command` with at most a `home` and a `finish_with`.")
    if recipe is not None:
        # Now, and not in the middle of a sweep.
        own_code.require_sendable(recipe)
    harness, effort = registry.get(sdk), None if effort is None else str(effort).strip().lower()
    if effort is not None and effort not in harness.efforts:
        choices = f"takes {', '.join(harness.efforts)}" if harness.efforts else "has no such setting"
        raise InputError(f"{name} can't have the effort {effort!r}: {harness.name} {choices}.")
    NAMED[name] = Contender(name, harness, exact_text("model", model), recipe, effort or EFFORT)
    return NAMED[name]


def get(name: str) -> Contender:
    """`SDK` or a registered name, and after the first colon a model."""
    base, colon, model = str(name).strip().partition(":")
    if not (found := NAMED.get(base.lower())):
        try:
            sdk = registry.get(base)
        except InputError as error:
            raise InputError(f"{error} The named contenders are {', '.join(NAMED)}." if NAMED else error) from None
        found = Contender(sdk.name, sdk)
    if not colon:
        return found
    if not _NAME.fullmatch(model):
        raise InputError(f"{name!r} needs one model after the colon: write {found.name}:MODEL, or {found.name} alone.")
    if found.model or isinstance(found.sdk, Command):
        raise InputError(
            f"{found.name} already has a model, {found.model or 'of its own choosing'}: name it without the colon."
        )
    return replace(found, name=f"{found.name}:{model}", model=model)


def select(names: str | Iterable[str] | None) -> list[Contender]:
    """The named contenders, once each, from a list or from text such as `a:MODEL,b`. None means the default."""
    names = registry.sdks() if names is None else names
    text = " ".join(map(str, names)) if isinstance(names, Iterable) and not isinstance(names, str) else str(names)
    if not (chosen := [get(name) for name in _NAME.findall(text)]):
        raise InputError(f"No SDK chosen: name one or more of {', '.join(registry.sdks())}.")
    return list(dict.fromkeys(chosen))


def one(name: str) -> Contender:
    """For `--sdk`."""
    first, *others = select(name)
    if others:
        raise InputError(
            "--sdk takes one name. To compare several, use `bakeoff sweep --sdks` or `bakeoff run --sdks`."
        )
    return first


def for_triage(names: str | Iterable[str] | None) -> list[Contender]:
    """As `select`, but with no names it leaves out the SDKs that can only be probed."""
    return [one for one in select(names) if names is not None or one.sdk.can_triage]


def with_model(chosen: list[Contender], model: object) -> list[Contender]:
    """Apply the `model` option, which is for one SDK that has none yet."""
    if (model := exact_text("model", model)) is None:
        return chosen
    first, models = chosen[0], _NAME.findall(model)
    if taken := next((each for each in chosen if each.model or isinstance(each.sdk, Command)), None):
        raise InputError(f"{taken.name} already has a model: leave --model out.")
    if re.search("[,;]", model):
        right = ",".join(f"{first.name}:{each}" for each in models)
        raise InputError(f"--model takes one name. To compare models, use --sdks {right}.")
    if len(chosen) > 1:
        right = ",".join(f"{each.name}:MODEL" for each in chosen)
        raise InputError(f"A model name belongs to one vendor: choose one SDK, or use --sdks {right}.")
    return [replace(first, name=f"{first.name}:{model}", model=model)]


def programs_of(chosen: Iterable[Contender]) -> list[Command]:
    return [each.sdk for each in chosen if isinstance(each.sdk, Command)]


def sdks_of(chosen: Iterable[Contender]) -> list[Sdk]:
    """Each harness once, however many models it was given."""
    return list(dict.fromkeys(each.sdk for each in chosen if not isinstance(each.sdk, Command)))
