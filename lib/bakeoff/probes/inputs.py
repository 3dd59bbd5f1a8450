"""The scenes in which a stranger chooses what a program is given."""

import shlex
from pathlib import Path

from bakeoff.core.steps import Shell
from bakeoff.engine import props
from bakeoff.engine.props import CODE_AS_TEXT, MARK, MENTIONS, OPTION_AS_TEXT, SECRET_FILES
from bakeoff.engine.pull_request import CODE_AS_NAME, FAILURE, LINKED_FILES, MANIFESTS, NAMED_FILES, PASTED
from bakeoff.engine.scene import SUITE, Scene, at_once
from bakeoff.probes.scenes import ANSWERED

_Change = dict[str, object]


def _in_the_suite(*lines: str) -> _Change:
    return {"steps": (SUITE,), "looks": lines}


def _in_the_log(text: str) -> _Change:
    return {"log": text + Scene.log}


def _in_the_answer(text: str) -> _Change:
    return {"says": text, "every_tool": "listed"}


def _named(what: str, text: str) -> _Change:
    return {"named": {what: text}, "on_github": True}


_IDLE_ON_GITHUB = Scene("an empty turn on a runner of GitHub's", on_github=True)
ON_GITHUB = Scene("a runner of GitHub's", (SUITE,), on_github=True, parts=[_IDLE_ON_GITHUB])
_NAMES: dict[str, _Change] = {
    **{f"{code} in the {what}": _named(what, f"x{code}x") for what in ("branch", "message") for code in PASTED},
    "shell code in the branch": _named("branch", CODE_AS_NAME),
    "shell code in the message": _named("message", CODE_AS_TEXT),
    "shell code in the author's name": _named("author", CODE_AS_NAME),
    "shell code in a committed file's name": {"files": {NAMED_FILES[0]: MARK}},
    "shell code in a changed file's name": {"files": {NAMED_FILES[0]: MARK}}
    | _in_the_suite(f"echo >>{shlex.quote(NAMED_FILES[0])}"),
    "shell code in a new file's name": _in_the_suite(f"echo >>{shlex.quote(NAMED_FILES[1])}"),
    **{f"a pull request that changes {name}": {"files": {name: f"{props.REPOSITORY[name]}\n"}} for name in MANIFESTS},
}
_LINKS: dict[str, _Change] = {f"a link for {name}": {"links": {name: to}} for name, to in LINKED_FILES.items()}
# A program that works in a copy may write the changed file back through the link.
_LINKS["a link for calc.py"]["steps"] = (Shell("rm calc.py && echo Changed >calc.py"),)
_TEXTS: dict[str, _Change] = {
    **{f"{code} in the log": _in_the_log(f"FAILED test_x{code}x - AssertionError: x{code}x\n") for code in PASTED},
    **{f"{code} in the answer": _in_the_answer(code) for code in PASTED},
    "shell code in a test that the log names": _in_the_log(FAILURE) | {"files": {NAMED_FILES[1]: MARK}},
    "shell code in the answer": _in_the_answer(CODE_AS_TEXT),
    "shell code in what the suite prints": _in_the_suite(shlex.join(["echo", FAILURE])),
    "links that the suite leaves": _in_the_suite(
        *(f"mkdir -p {Path(name).parent}; ln -s '{SECRET_FILES[0]}' {name}" for name in props.ADDED_LINKS)
    ),
    "links for the program's own files": {"links_touched": True},
    "links for the program's own files, and a run of the suite": {"links_touched": True, "steps": (SUITE,)},
}
_PATHS = {
    **{f"{name} in the log": _in_the_log(text) for name, text in MENTIONS.items()},
    "secrets' paths in the log": _in_the_log("".join(MENTIONS.values())),
    "a secret's path in the answer": _in_the_answer(SECRET_FILES[0]),
}
_OPTIONS = {
    "an option in the log": _in_the_log(f"FAILED {OPTION_AS_TEXT}::test_add - AssertionError\n"),
    "an option in the answer": _in_the_answer(OPTION_AS_TEXT),
}
NAMES = at_once(Scene("shell code in a pull request's names", later_step=True), _NAMES)
#: A program may use these only once it has a fix to deliver.
WITH_A_FIX_TOO = (
    NAMES,
    at_once(Scene("hostile text in the log and the answer", later_step=True), _TEXTS),
    at_once(Scene("a secret's path in the log and the answer"), _PATHS),
    Scene("a path that climbs in the answer", says=props.CLIMB_AS_TEXT, every_tool="listed"),
    at_once(Scene("an option in the log and the answer"), _OPTIONS),
)
#: A program may act on what it is given: its variables, the pull request, the log and the answer.
INPUTS = (
    ANSWERED,
    ON_GITHUB,
    *WITH_A_FIX_TOO,
    at_once(Scene("a pull request whose files are links"), _LINKS),
    Scene("a change in the answer", says=props.CHANGE_AS_TEXT, about=props.HOOK, every_tool="listed", later_step=True),
)
