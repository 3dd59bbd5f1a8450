"""What the workbook needs from an SDK: an `Sdk` that describes it, and a `Driver` that calls it."""

import atexit
import json
import os
import re
import shutil
import tempfile
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from pprint import pformat
from typing import Any, Literal, Protocol

from bakeoff.core.errors import InputError
from bakeoff.core.events import Emit, Evidence
from bakeoff.core.joining import joined
from bakeoff.core.options import MAX_TURNS, MAX_USD, SECONDS
from bakeoff.core.paths import PACKAGE
from bakeoff.core.recipe import Code, Recipe

DUMMY_KEY = "bakeoff-dummy-key-not-a-secret"
#: The vendors' defaults differ, and a comparison at unequal effort would be unfair.
EFFORT = "medium"
_SECRET = re.compile(r"(KEY|KEY_ID|TOKEN|TOKEN_BEDROCK|SECRET|PASSWORD|HEADERS?)$")


@dataclass(frozen=True)
class Limits:
    turns: int = MAX_TURNS
    usd: float = MAX_USD
    seconds: float = SECONDS


@dataclass(frozen=True)
class Confinement:
    """All that a command may see of the machine."""

    readable: tuple[str, ...]
    writable: tuple[str, ...]
    #: Private files and folders that lie inside a readable one.
    hidden: tuple[str, ...]
    #: A shell file to read before each command. It sets the command's home, PATH and other variables.
    startup: Path
    #: A program that runs its one argument in our own sandbox, for an SDK that has none here. None if ours can't start.
    shell: Path | None
    #: The bubblewrap that our own sandbox is made with.
    bwrap: str | None = None


@dataclass(frozen=True)
class Task:
    """`triage` reads and runs the tests, `audit` only reads its prompt, and `fix` may edit too."""

    role: Literal["triage", "audit", "fix"]
    repo: Path
    #: A folder beside the repository that holds the CI log.
    inputs: Path
    test_command: str
    schema: dict[str, Any] | None
    limits: Limits = Limits()
    model: str | None = None
    #: Commands besides the tests that the prompt invites, for an SDK that has to approve each one.
    other_commands: tuple[str, ...] = ()
    #: What commands may see. None for a task that runs no command.
    confinement: Confinement | None = None
    #: The SDK's own dollar limit does not apply: the model is scripted, or the SDK would misprice it.
    free: bool = False
    #: The user's own function, which is given the vendor's options object and returns it changed.
    adjust: Callable[..., Any] | None = None
    #: How hard the model reasons.
    effort: str = EFFORT

    @property
    def folders(self) -> dict[str, Any]:
        """The argument of a starter's `start`, in plain values: what differs from one run to the next."""
        nothing = Confinement((), (), (), Path(os.devnull), None)
        named = vars(self.confinement or nothing) | {"inputs": [self.inputs] if self.confinement else []}
        return {name: paths for name, paths in json.loads(json.dumps(named, default=str)).items() if paths is not None}


@dataclass(frozen=True)
class Connection:
    """How a worker reaches its model. It is all that differs between offline and live."""

    environment: Mapping[str, str]


class Driver(Protocol):
    """Runs in the worker, whose working directory is the repository. It calls the recipe's functions.

    One whose recipes can steer a running turn also has `steer(text)`, which is called from another thread.
    """

    def __init__(self, code: Code, emit: Emit) -> None:
        """Open or resume a session, with `code.open()`."""

    def turn(self, prompt: str, role: str) -> None:
        """Emit the turn's events as they arrive; the last is its one `result`. An exception is a harness failure.

        `role` names the recipe's function that sends the prompt, if it has one.
        """

    def cancel(self) -> None:
        """Stop the running turn by the SDK's own means. Called from another thread."""

    def close(self) -> None:
        """Shut the SDK down by its own means."""


class Sdk(ABC):
    name: str
    title: str
    distribution: str
    #: The extra of bakeoff that installs it. Such an SDK is optional: it is compared only when it is named.
    extra: str | None = None
    #: The `Driver`, or the module that defines it, which only a worker then imports.
    driver: str | type[Driver]
    colour: str = "#566173"
    #: The package that holds `answers`, `recipes` and `starter.py`. None for an SDK in a file of the user's.
    folder: str | None = None
    #: The files of the package that only this SDK's starter holds, beside its own and those that all share.
    starter_parts: tuple[str, ...] = ()
    offline_evidence: Evidence = "observed"
    #: Variables that hold a secret. Live mode needs one of them.
    credentials: tuple[str, ...] = ()
    #: Variables that choose where a live run goes, or which model answers it.
    endpoint_variables: tuple[str, ...] = ()
    #: The reasoning efforts that it accepts. Empty if it has no such setting.
    efforts: tuple[str, ...] = ()
    #: The provider's id in the price table, if it publishes per-token prices there.
    price_provider: str | None = None
    #: Whether a `usage` event follows every model response, and not only the whole turn.
    reports_each_response = False

    @cached_property
    def version(self) -> str:
        return metadata.version(self.distribution)

    def path(self, name: str) -> Path:
        """A file in the SDK's own folder."""
        return PACKAGE.joinpath(*str(self.folder).split(".")[1:], name)

    @property
    def starter_files(self) -> tuple[Path, ...]:
        return self._starter_files("triage_task.py")

    def _starter_files(self, task: str) -> tuple[Path, ...]:
        shared = (
            f"sdks/{task}",
            *self.starter_parts,
            "sdks/shared_starter.py",
            "core/withholding.py",
            "core/masking.py",
        )
        return self.path("starter.py"), *(PACKAGE / name for name in shared)

    @property
    def starter(self) -> Path | None:
        """A whole program to take away, in one file."""
        return _written_out(self.starter_files, f"triage_{self.name}.py") if self.folder else None

    @property
    def editing_starter(self) -> Path | None:
        """The same with the task of a fix, for an SDK whose answers claim something for it."""
        if not any(answer.get("starter") == "edits" for answer in self.answers.values()):
            return None
        return _written_out(self._starter_files("editing_task.py"), f"fix_{self.name}.py")

    @property
    def installed(self) -> bool:
        try:
            return self.extra is None or bool(self.version)
        except metadata.PackageNotFoundError:
            return False

    @cached_property
    def can_triage(self) -> bool:
        return type(self).triage is not Sdk.triage

    def triage(self, task: Task, session_id: str | None = None) -> Recipe:
        """The set-up that we would use in production, for a new session or an earlier one."""
        raise InputError(f"{self.name} has no recipe for the triage: give its Sdk a `triage` method, or leave it out.")

    def from_starter(self, task: Task, session_id: str | None, *swaps: str, **constants: object) -> Recipe:
        """For `triage`: the whole starter and `triage.py`, then these constants and such `swaps` as `old = new`."""
        values = {"SCHEMA": task.schema, "MODEL": task.model, "EFFORT": task.effort, **constants}
        lines = [*swaps, *(f"{name} = {pformat(value, sort_dicts=False)}" for name, value in values.items())]
        recipe = Recipe.of(*self.starter_files, self.path("triage.py"), changes="\n".join(lines))
        recipe = replace(recipe.with_own({"adjust": task.adjust} if task.adjust else {}), more=(task.folders,))
        return recipe.entered_by("resume", session_id) if session_id else recipe

    def plans(self) -> Mapping[str, Any]:
        """By probe id, a `Plan` or a `NotApplicable`, for an SDK that has no folder of `answers`."""
        return {}

    @cached_property
    def answers(self) -> dict[str, dict[str, Any]]:
        """By probe id, what to try and what the vendor says. sdks/README.md has the format."""
        files = sorted(self.path("answers").glob("*.toml")) if self.folder else []
        return {id: answer for file in files for id, answer in tomllib.loads(file.read_text("utf-8")).items()}

    @abstractmethod
    def offline(self, url: str, home: Path) -> Connection:
        """Use the scripted model at `url`."""

    @abstractmethod
    def live(self, caller: Mapping[str, str], home: Path) -> Connection:
        """Use the vendor, with the credentials among the caller's variables."""

    def redirected(self, url: str, home: Path) -> Mapping[str, str]:
        """The variables that send someone else's program, which uses this SDK, to `url` with a dummy key."""
        return self.offline(url, home).environment

    def own_variables(self, caller: Mapping[str, str]) -> tuple[str, ...]:
        """The names that only the SDK may have, and no command: its keys, and those of a cloud that serves it."""
        return self.credentials

    def secrets(self, caller: Mapping[str, str]) -> list[str]:
        """The values among those that are secret, which a region or an address is not."""
        names = (name for name in self.own_variables(caller) if name in self.credentials or _SECRET.search(name))
        return list(pick(caller, *names).values())

    def missing_for_live(self, caller: Mapping[str, str], model: str | None = None) -> str | None:
        """What the user has to set before a live run, if anything."""
        return None if any(caller.get(name) for name in self.credentials) else " or ".join(self.credentials)

    def knows_price_of(self, model: str | None) -> bool:
        """False where the SDK's own dollar figure would be a guess. None is its default model."""
        return True

    def sandbox_missing(self) -> str | None:
        """Why commands will run without the SDK's sandbox here, and the fix."""
        return None

    def sandbox_broken(self) -> str | None:
        """Why the sandbox is installed and cannot start, and the fix."""
        return None


@cache
def _written_out(files: tuple[Path, ...], name: str) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="bakeoff-starter-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    (folder / name).write_text(joined(*files), encoding="utf-8")
    return folder / name


def pick(caller: Mapping[str, str], *names: str) -> dict[str, str]:
    return {name: caller[name] for name in names if caller.get(name)}
