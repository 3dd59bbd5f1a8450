"""The options of a triage, as checked."""

from dataclasses import dataclass, field

from bakeoff.core.cost import Prices
from bakeoff.core.sdk import Limits
from bakeoff.core.steps import Model
from bakeoff.triage.assignment import Assignment
from bakeoff.triage.script.roles import rule_based


@dataclass(frozen=True)
class Settings:
    """Everything about a triage but the contender and the case."""

    live: bool = False
    limits: Limits = field(default_factory=Limits)
    audit: str | None = None
    fix: bool = False
    in_place: bool = False
    verify: bool = True
    #: Run a repository's code even where it can't be confined.
    no_sandbox: bool = False
    #: Globs of paths that a fix may change although they steer CI, git or an agent.
    allow_paths: tuple[str, ...] = ()
    #: What a program of the user's may reach beside its model, and the set-up after a patch, each as HOST:PORT.
    allowed_hosts: tuple[str, ...] = ()
    #: Names of the caller's variables to pass on.
    env: tuple[str, ...] = ()
    prices: Prices = field(default_factory=dict)
    assignment: Assignment = field(default_factory=Assignment)
    #: What answers in a model's place when offline.
    scripted: Model = rule_based
