"""One CI failure to triage."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

CATEGORIES = ("regression", "flaky", "infra", "test-bug")


@dataclass(frozen=True)
class Case:
    """An agent is given a clone of `repo` at `commit`, the log and the test command; never the id or the labels."""

    id: str
    repo: Path
    commit: str
    log: Path
    test_command: str
    setup_command: str | None = None
    category: str | None = None
    suspect_commit: str | None = None
    #: What makes a golden case hard, if anything does.
    twist: str | None = None
    #: A golden case runs on this environment's Python; a user's case, on whatever their PATH finds.
    golden: bool = False
    #: What the user should know about how the case was read.
    notes: tuple[str, ...] = ()
    label_source: str | None = None
    #: The checkout that lends its installed dependencies, where that is not `repo`.
    dependencies_from: Path | None = None
    #: Each clone also gets the uncommitted changes and built files of `repo`.
    in_place: bool = False
    #: Its code may run where our sandbox can't start.
    no_sandbox: bool = False
    #: The cells of the case's row, among which a user's own task finds its label.
    columns: Mapping[str, str] = field(default_factory=dict, compare=False)
    #: A task such as a review has none. `log` is then an empty file.
    log_is_absent: bool = False
