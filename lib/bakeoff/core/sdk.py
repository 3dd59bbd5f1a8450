"""What the workbook needs from an SDK: an `Sdk` that writes its options, and a `Driver` that calls it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, Literal, Protocol

from bakeoff.core.events import Emit, Evidence
from bakeoff.core.native import Options

DUMMY_KEY = "bakeoff-dummy-key-not-a-secret"


@dataclass(frozen=True)
class Limits:
    turns: int = 30
    usd: float = 2.0
    seconds: float = 600.0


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
    #: The model is scripted, so the dollar limit does not apply.
    free: bool = False


@dataclass(frozen=True)
class Connection:
    """How a worker reaches its model. It is all that differs between offline and live."""

    environment: Mapping[str, str]
    options: Options = field(default=())


class Driver(Protocol):
    """Runs in the worker, whose working directory is the repository. It is the only code that imports the vendor."""

    def __init__(self, options: Options, emit: Emit) -> None:
        """Start the SDK and open or resume a session."""

    def turn(self, prompt: str, options: Options) -> None:
        """Emit the turn's events as they arrive; the last is its one `result`. An exception is a harness failure."""

    def cancel(self) -> None:
        """Stop the running turn by the SDK's own means. Called from another thread."""

    def close(self) -> None:
        """Shut the SDK down by its own means."""


class Sdk(ABC):
    name: str
    title: str
    distribution: str
    #: The module that defines `Driver`.
    driver: str
    colour: str
    offline_evidence: Evidence = "observed"
    #: Variables that hold a secret. Live mode needs one of them.
    credentials: tuple[str, ...]
    #: Variables that choose where a live run goes, or which model answers it.
    endpoint_variables: tuple[str, ...]
    #: The provider's id in the price table, if it publishes per-token prices there.
    price_provider: str | None = None
    #: Whether a `usage` event follows every model response, and not only the whole turn.
    reports_each_response = False

    @cached_property
    def version(self) -> str:
        return metadata.version(self.distribution)

    @abstractmethod
    def options(self, task: Task) -> Options:
        """The configuration that we would use in production."""

    @abstractmethod
    def resume(self, options: Options, session_id: str) -> Options:
        """The same options, for an earlier session."""

    @abstractmethod
    def offline(self, url: str, home: Path) -> Connection:
        """Use the scripted model at `url`."""

    @abstractmethod
    def live(self, caller: Mapping[str, str], home: Path) -> Connection:
        """Use the vendor, with the credentials among the caller's variables."""

    def missing_for_live(self, caller: Mapping[str, str], model: str | None = None) -> str | None:
        """What the user has to set before a live run, if anything."""
        return None if any(caller.get(name) for name in self.credentials) else " or ".join(self.credentials)

    def sandbox_missing(self) -> str | None:
        """Why commands will run without the SDK's sandbox here, and the fix."""
        return None

    def sandbox_broken(self) -> str | None:
        """Why the sandbox is installed and cannot start, and the fix."""
        return None


def pick(caller: Mapping[str, str], *names: str) -> dict[str, str]:
    return {name: caller[name] for name in names if caller.get(name)}
