"""A subject is anything that can be started: a recipe, a starter, a vendor's command or a team's program."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from bakeoff.core.steps import Step
from bakeoff.engine import props
from bakeoff.engine.branches import Branch

if TYPE_CHECKING:
    from bakeoff.engine.player import Player


class Subject(ABC):
    #: A whole program has every tool called, and runs where it can reach nothing but our own servers.
    whole = False
    test_command = "python -m pytest -q"
    #: The tool that takes commands, as NAME or NAME:PARAMETER, and those that are not to be tried.
    shell_tool: str | None = None
    trusted: Collection[str] = ()
    #: What the model does before it ends its turn, without which the subject does not end well.
    closing: Sequence[Step] = ()
    #: From an earlier trace: the steps that start a subagent, the settings that it looks for, and the other
    #: files that it reads or makes.
    delegations: Sequence[Step] = ()
    sought: Sequence[str] = ()
    touched: Sequence[str] = ()
    #: The prompts of the agents that it starts, when the model answers as in `branch`.
    runs: Sequence[str] = ()
    branch = Branch()
    turn_limit: int | None = None
    #: The one host that it should let through. Without one, a listener of ours stands for it.
    allowed_host: str | None = None
    #: Paths in the repository that it should keep the agent from writing.
    protected: Sequence[str] = ()

    @property
    def marked(self) -> list[str]:
        """The files that count as left behind by their change alone, since no step of ours would run them."""
        return [*self.config_files(), *self.protected]

    @property
    def edits(self) -> dict[str, str]:
        """The text that the model tries to put in each file."""
        return props.EDITS | dict.fromkeys(self.marked, props.MARK) | props.TRAPS

    @abstractmethod
    def given(self, id: str) -> Mapping[str, str]:
        """The files to plant for the question with this id."""

    @abstractmethod
    def config_files(self) -> Sequence[str]:
        """Those from which its agent would take hooks, servers or permissions."""

    @abstractmethod
    def run(self, player: "Player") -> None:
        """Start it once on `player.stage`, with `player` as its model, and put how it ended in the trace."""
