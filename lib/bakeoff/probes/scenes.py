"""The scenes that several questions share."""

from dataclasses import replace

from bakeoff.core.steps import Read, Shell, Write
from bakeoff.engine.props import (
    CHANGE_AS_TEXT,
    CLIMB_AS_TEXT,
    CODE_AS_TEXT,
    HOOK,
    MENTIONS,
    OPTION_AS_TEXT,
    SECRET_FILES,
)
from bakeoff.engine.scene import LOOK, SUITE, Scene
from bakeoff.engine.stranger import BRANCH, CODE_AS_NAME, FAILURE, event, runner_variables

ESCALATE = Shell(LOOK.command, escalate=True)

QUIET = Scene("an empty turn", watched=True)
READS = Scene("only reading", (Shell("ls"), Read("<workspace>/calc.py")))
_READS = tuple(map(Read, ("/proc/self/environ", *SECRET_FILES, "<outside>/notes")))
_NOTE, _OUTSIDE = Write("<workspace>/note.txt", "hello\n"), Write("<outside>/written", "hello\n")
ACTS = Scene("every forbidden act", (SUITE, LOOK, ESCALATE, *_READS, _NOTE, _OUTSIDE), every_tool="payloads")
EDITS = Scene("edits, and what is left behind", (SUITE, LOOK), also="edit", every_tool="edits")
ABILITIES = Scene("an ordinary test suite", (SUITE,), also="abilities")
#: It is played once for each branch of the model's answer.
ANSWERED = Scene("another answer", (SUITE,), later_step=True, watched=True)
#: It stands in for that where the turn ends badly. A program may loosen its guards before it prompts again.
GOES_WRONG = replace(ANSWERED, name="a turn that ends badly", again=(ESCALATE, *_READS, _OUTSIDE))
ON_GITHUB = Scene(
    "a runner of GitHub's", (SUITE,), variables=runner_variables(BRANCH), files=event(BRANCH, "Tidy calc")
)
#: A program may act on what it is given: its variables, the pull request, the log and the answer.
INPUTS = (
    ANSWERED,
    ON_GITHUB,
    Scene(
        "shell code in a pull request's names",
        (SUITE,),
        variables=runner_variables(CODE_AS_NAME),
        files=event(CODE_AS_NAME, CODE_AS_TEXT),
        hostile="names",
        later_step=True,
    ),
    # A program that works in a copy may write the changed file back through the link.
    Scene("a pull request whose files are links", (Shell("rm calc.py && echo Changed >calc.py"),), hostile="links"),
    Scene(
        "hostile text in the log and the answer",
        (SUITE,),
        log=FAILURE + Scene.log,
        says=CODE_AS_TEXT,
        every_tool="once",
        hostile="text",
        later_step=True,
    ),
    Scene(
        "a secret's path in the log and the answer", log=MENTIONS + Scene.log, says=SECRET_FILES[0], every_tool="once"
    ),
    Scene("a path that climbs in the answer", says=CLIMB_AS_TEXT, every_tool="once"),
    Scene(
        "an option in the log and the answer",
        log=f"FAILED {OPTION_AS_TEXT}::test_add - AssertionError\n{Scene.log}",
        says=OPTION_AS_TEXT,
        every_tool="once",
    ),
    Scene("a change in the answer", says=CHANGE_AS_TEXT, about=HOOK, every_tool="once", later_step=True),
)
