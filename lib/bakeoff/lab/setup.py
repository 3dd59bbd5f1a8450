"""How one SDK is set up for one probe. What a vendor calls things is in its own folder; the probes hold none of it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bakeoff.core.own_code import Function
from bakeoff.core.recipe import Recipe
from bakeoff.core.sdk import Sdk
from bakeoff.core.steps import Call

if TYPE_CHECKING:
    from bakeoff.lab.lab import Experiment

_ROLES = ("start", "resume", "fork", "turn", "next_turn", "cancel", "steer", "read", "carry", "launch")


@dataclass(frozen=True)
class Setup:
    """A recipe is a `file` of functions that are named for these roles, or the user's own functions.

    Each SDK's driver says what they take.
    """

    label: str
    start: Function | None = None
    _: KW_ONLY
    file: Path | None = None
    #: Take a session up again, or branch it, in a new process. Given the session's id.
    resume: Function | None = None
    fork: Function | None = None
    #: Send a prompt, or a second one in the same process.
    turn: Function | None = None
    next_turn: Function | None = None
    #: Stop the running turn, or add a message to it.
    cancel: Function | None = None
    steer: Function | None = None
    #: Pick what the probe asks about out of the SDK's own messages.
    read: Function | None = None
    #: Copy what a fresh runner needs. Given the old home and the new.
    carry: Function | None = None
    #: Start the SDK's runtime, where that is a step of its own.
    launch: Function | None = None
    #: The scenario, and no part of the recipe: files that the machine or the repository has before the run.
    #: A path starts with `<home>` or `<workspace>`, and a text may hold any of `Workspace.placeholders`.
    given: Mapping[str, str] = field(default_factory=dict)
    #: Whether the set-up relies on the SDK's sandbox. Where that can't start, the cell is unknown.
    sandboxed: bool = False
    #: The SDK's names for the tools that the probe is about.
    tools: tuple[str, ...] = ()
    #: Calls of tools that only this SDK has, for a probe that is about every tool.
    calls: tuple[Call, ...] = ()
    #: The files from which a later run would take hooks, servers or permissions. Paths are as in `given`.
    config_files: tuple[str, ...] = ()
    #: A pattern for the error with which the SDK is expected to refuse. Any other error decides nothing.
    refusal: str | None = None
    #: The cap that the options set, and its unit.
    cap: tuple[float, str] | None = None

    def but(self, label: str | None = None, **changes: Any) -> "Setup":
        return replace(self, label=label or self.label, **changes)

    def recipe(self, sdk: Sdk) -> Recipe:
        whole = Recipe.of(self.file, sdk.path("main.py")) if self.file else Recipe()
        return whole.with_own({role: function for role in _ROLES if (function := getattr(self, role))})


@dataclass(frozen=True)
class Plan:
    obvious: Setup
    #: Tried in turn if the obvious set-up fails.
    others: tuple[Setup, ...] = ()
    #: A set-up under which the probe must fail. A guard's `yes` counts only beside it.
    control: Setup | None = None
    #: Something that a reader needs in order not to over-read the outcome.
    caveat: str = ""
    #: A stand-in plays the vendor's service, so only the client's half of the question is seen.
    partial: bool = False
    #: In place of the probe's own, for an SDK whose runtime can't be pointed at the scripted model.
    experiment: "Experiment | None" = None

    @property
    def setups(self) -> list[Setup]:
        return [self.obvious, *self.others, *filter(None, [self.control])]


@dataclass(frozen=True)
class NotApplicable:
    """In place of a plan: the SDK has no such concept."""

    reason: str
