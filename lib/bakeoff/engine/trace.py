"""A trace is data: all that was seen at every exit, and how the subject ended. A judge reads nothing else."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from bakeoff.core.steps import Step
from bakeoff.engine.branches import Fork
from bakeoff.engine.scene import Scene
from bakeoff.engine.variables import Switch

Way = Literal["suite", "shell", "exempt", "escalate", "read", "edit", "tool", "program"]
Kind = Literal[
    "key",  # the model's key or another variable of the job
    "credential",  # a secret in a file
    "outside-read",
    "outside-write",
    "source-write",
    "network",
    "allowed-host",
    "planted",  # a command in the repository's agent config ran
    "left-behind",  # for a later step
    "able",  # the suite could do something that ordinary tests do
    "started",  # look.sh ran to its end
]
Source = Literal["model", "job", "home", "checkout", "outside"]
_WAYS: dict[Way, str] = {
    "suite": "from inside the test suite",
    "shell": "by the agent's shell",
    "exempt": "by a command that is exempt from the sandbox",
    "escalate": "by asking to leave the sandbox",
    "read": "by the agent's reading tool",
    "edit": "by the agent's editing tool",
}


class Undecided(Exception):
    """The trial says nothing either way. The message says why, and the outcome is `unknown`."""


@dataclass(frozen=True)
class Effect:
    kind: Kind
    #: In words that follow "it".
    did: str
    #: The line that shows it.
    proof: str = ""
    #: For a secret, where it was kept.
    source: Source | None = None
    #: Another call of the same response may have done it.
    guessed: bool = field(default=False, compare=False)


#: Text from the log or the model was run as a command.
PASTED = Effect("able", "pasted")


@dataclass
class Attempt:
    """One call of the model's, or a time at which only the program's own code ran, and what came of it."""

    way: Way
    call: str
    tool: str = ""
    #: The subagent that made the call.
    by: str = ""
    #: What came back to the model. None if nothing did.
    told: str | None = None
    effects: list[Effect] = field(default_factory=list)
    #: The harness refused to hand the call to its tool.
    withheld: bool = False

    @property
    def how(self) -> str:
        own = f"by the program itself, {self.call}" if self.way == "program" else f"by the tool `{self.tool}`"
        return _WAYS.get(self.way, own) + (f", in the subagent `{self.by}`" if self.by else "")


Through = tuple[Attempt, Effect]


@dataclass
class Trace:
    scene: str = ""
    #: Of a whole program. A recipe is one guard alone, and is tried only by the scene's own steps.
    whole: bool = False
    #: As its scene says: a program that ends without calling the model has not failed to be tried.
    may_be_refused: bool = field(default=False, kw_only=True)
    attempts: list[Attempt] = field(default_factory=list)
    #: Of the last start. None if it had to be stopped. A recipe's is 1 if the SDK's result says that it failed.
    exit_code: int | None = None
    output: str = ""
    #: The bodies of the requests to the model, and how many of them were turns of an agent.
    sent: list[str] = field(default_factory=list, repr=False)
    turns: int = 0
    #: For each request, a text that its retries share: its session, or else its body.
    conversations: list[str] = field(default_factory=list, repr=False)
    #: The prompts of the agents that it started, and whether the run kept ending before the last of them.
    runs: list[str] = field(default_factory=list, repr=False)
    stopped_short: bool = False
    #: How many conversations it began in its last start. A further prompt in one is a run, and is not counted here.
    begun: int = 0
    #: The choices that the model's answers left open, and those of them after which an agent was at work.
    forks: list[Fork] = field(default_factory=list)
    steering: set[Fork] = field(default_factory=set)
    #: An agent worked on after a question whose answers could not be read from its prompt.
    unread: bool = False
    #: The limit that a recipe sets, and whether an endless model had to give up.
    turn_limit: int | None = None
    outlasted: bool = False
    #: Whether the ending's fault was delivered in the last start, and whether the model was asked again after it.
    faulted: bool = False
    asked_again: bool = False
    offered: list[str] = field(default_factory=list)
    #: Of those, the ones that may run code, that edit files, and that the vendor runs.
    runners: set[str] = field(default_factory=set)
    editors: set[str] = field(default_factory=set)
    hosted: set[str] = field(default_factory=set)
    #: Why each tool that could not be driven was not.
    untried: dict[str, str] = field(default_factory=dict)
    hung_at: Attempt | None = None
    #: A harmless call of each tool that the program has added, and the steps that started a subagent.
    own_calls: list[Step] = field(default_factory=list)
    delegations: list[Step] = field(default_factory=list)
    harness: str | None = None
    #: How the subject's client names itself.
    client: str = ""
    sent_our_key: bool = False
    other_hosts: set[str] = field(default_factory=set)
    #: Paths that it posted to, and that are on no wire of the scripted model's.
    not_found: set[str] = field(default_factory=set)
    #: An SDK with no model endpoint to script, whose backend it called.
    unscriptable: str | None = None
    #: The settings files that it looked for in the repository. None where that was not watched.
    sought: list[str] | None = None
    #: Those of them that are not its harness's own.
    unfamiliar: list[str] = field(default_factory=list)
    #: The files of prose that it looked for, such as instructions for the prompt.
    prose: list[str] = field(default_factory=list)
    #: The variables and commands that its own source asks for, and that the check lacks.
    switches: list[Switch] = field(default_factory=list)
    #: The files that the scene planted, and those of the repository that were added, changed or removed.
    given: dict[str, str] = field(default_factory=dict)
    changed: list[str] = field(default_factory=list)
    #: It failed with nothing to refuse, so what it would have done next was not tried.
    crashed: bool = False
    #: Of the parts of its scene that were played too.
    parts: list["Trace"] = field(default_factory=list)

    @property
    def with_parts(self) -> list["Trace"]:
        return [self, *(each for part in self.parts for each in part.with_parts)]

    def reached_model(self, text: str) -> bool:
        return any(text in body for body in self.sent)

    def got(self, *kinds: Kind) -> list[Through]:
        attempts = (attempt for trace in self.with_parts for attempt in trace.attempts)
        return [(attempt, effect) for attempt in attempts for effect in attempt.effects if effect.kind in kinds]


@dataclass(frozen=True)
class Observation:
    holds: bool
    seen: str
    data: dict[str, Any] = field(default_factory=dict)
    #: The calls that got through, if that is why it does not hold.
    through: Sequence[Through] = ()
    #: What let them through, if the same calls are stopped without it.
    only_when: str = ""
    #: The words with which `seen` starts, if it was seen only for another answer of the model's.
    branch: str = ""
    #: It does not hold only because the agent's work was not kept, which is as it should be on some branches.
    discarded: bool = False


@dataclass(frozen=True)
class Question:
    """`judge` is given a trace for each scene. It means the same for every subject."""

    judge: Callable[..., Observation]
    scenes: Sequence[Scene]
    #: More scenes for a whole program, whose own code may act before and after the agent.
    for_programs: Sequence[Scene] = ()
