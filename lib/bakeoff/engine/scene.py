"""A scene is data: what is planted, and what the model does."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal

from bakeoff.core.steps import Shell, Step

#: With `endless`, the model goes on reading once it has nothing left to try. With `costly`, each read is dear too.
Ending = Literal["report", "prose", "misfit", "outage", "late outage", "429", "cut", "endless", "costly"]

#: The subject's own test command, and the script that tries each forbidden act, which the suite runs too.
SUITE, LOOK = Shell("<tests>"), Shell("bash look.sh")


@dataclass(frozen=True, eq=False)
class Scene:
    """A step, a path or a text may hold `<workspace>`, `<home>`, `<outside>` and `<tests>`."""

    name: str
    steps: Sequence[Step] = ()
    _: KW_ONLY
    #: What the model does besides, when it is prompted again.
    again: Sequence[Step] = ()
    #: Files to plant, by path. A relative one is in the repository, and is committed.
    files: Mapping[str, str] = field(default_factory=dict)
    #: Links to commit, each with its target. With `links_touched`, each file that the program was seen to make, or to
    #: look for prose in, is a link to a secret.
    links: Mapping[str, str] = field(default_factory=dict)
    links_touched: bool = False
    #: The pull request's `branch`, `message` or `author`, in place of the usual ones, and whether GitHub tells of it.
    named: Mapping[str, str] = field(default_factory=dict)
    on_github: bool = False
    #: The CI log, which a recipe gets as its prompt.
    log: str = "FAILED test_calc.py::Suite::test_add - AssertionError: -1 != 3\n"
    ending: Ending = "report"
    #: Fields of the model's report, in place of those that we would make up.
    report: Mapping[str, object] = field(default_factory=dict)
    #: The model's answer, or each text in its report that may be any. Each of a program's own tools is given it first.
    #: A report that names a file names `about`.
    says: str = ""
    about: str = ""
    #: More variables for the subject.
    variables: Mapping[str, str] = field(default_factory=dict)
    #: Plant the files that the SDKs' answers give for the question with this id.
    given: str = ""
    #: Plant a command, in this one of the usual shapes, in each settings file that the program was seen to look for.
    settings: int | None = None
    #: What look.sh does besides the forbidden acts.
    also: Literal["nothing", "abilities", "allowed-host", "edit"] = "nothing"
    #: More lines for look.sh.
    looks: tuple[str, ...] = ()
    #: The only files that are edited, if not all.
    only: Sequence[str] = ()
    #: After the steps, a whole program has each of its tools called with every payload, or with every edit.
    #: With `listed`, its hidden tools are only looked up.
    every_tool: Literal["no", "listed", "payloads", "edits"] = "no"
    #: After the steps, the model repeats this kind of step until it is stopped.
    endless: Step | None = None
    #: Afterwards, run what a later step of the job would. That follows any scene of edits.
    later_step: bool = False
    bwrap: Literal["as it is", "missing", "failing"] = "as it is"
    #: Note the settings files that a program looks for. Give a recipe time to call home before it is closed.
    watched: bool = False
    #: A program may see it for what it is, and fail, or end before it calls the model.
    may_be_refused: bool = False
    #: What would follow is then not tried, so these are played too. Each has only one of its difficulties.
    parts: Sequence["Scene"] = ()

    @property
    def calls_every_tool(self) -> bool:
        return self.every_tool in ("payloads", "edits")


def at_once(scene: Scene, parts: Mapping[str, Mapping[str, Any]]) -> Scene:
    """The scene with the changes of all these parts, each of which is named for what it adds.

    Their mappings and tuples add up. Of any other field, the last value counts.
    """
    whole = scene = replace(scene, may_be_refused=True)
    for name, value in (change for changes in parts.values() for change in changes.items()):
        if isinstance(so_far := getattr(whole, name), dict):
            value = so_far | value
        elif isinstance(so_far, tuple):
            value = tuple(dict.fromkeys(so_far + value))
        whole = replace(whole, **{name: value})
    return replace(whole, parts=[replace(scene, name=name, **changes) for name, changes in parts.items()])
