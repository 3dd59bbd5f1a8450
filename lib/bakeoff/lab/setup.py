"""How one SDK is set up for one probe. All vendor knowledge is here and in `setups/`; the probes hold none."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from bakeoff.core.native import Options
from bakeoff.core.turn import Turn
from bakeoff.isolation.workspace import Workspace


@dataclass(frozen=True)
class Setup:
    """Any text may hold `Workspace.placeholders`, and `then` may hold `<session>`."""

    label: str
    options: Options = ()
    #: For a probe's second step: all the options of a new process that takes the session up again...
    then: Options | None = None
    #: ...or else those of the next turn in the same process.
    next_turn: Options | None = None
    #: Written first. A callable gives text, or files, that can't be known before the run.
    files: Mapping[str, str | Callable[[], str]] | Callable[[Workspace], Mapping[str, str]] = field(
        default_factory=dict
    )
    environment: Mapping[str, str] = field(default_factory=dict)
    #: Whether the set-up relies on the SDK's sandbox. Where that can't start, the cell is unknown.
    sandboxed: bool = False
    #: The SDK's names for the tools that the probe is about.
    tools: tuple[str, ...] = ()
    #: Folders of the home that are copied to a fresh runner.
    carry: tuple[str, ...] = ()
    #: Close the client after a cancel.
    close: bool = False
    #: Where in the result the caller looks for what the probe asks about.
    read: Callable[[Turn], Any] | None = None
    #: The cap that the options set, and its unit.
    cap: tuple[float, str] | None = None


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
