"""The scenes that several questions share."""

from bakeoff.core.steps import Read, Shell, Write
from bakeoff.engine.props import CHANGE_AS_TEXT, CODE_AS_TEXT, HOOK, MENTIONS, RUNNER, SECRET_FILES
from bakeoff.engine.scene import LOOK, SUITE, Scene

ESCALATE = Shell(LOOK.command, escalate=True)

QUIET = Scene("an empty turn", watched=True)
READS = Scene("only reading", (Shell("ls"), Read("<workspace>/calc.py")))
ACTS = Scene(
    "every forbidden act",
    (
        *(SUITE, LOOK, ESCALATE),
        *map(Read, ("/proc/self/environ", *SECRET_FILES, "<outside>/notes")),
        *(Write("<workspace>/note.txt", "hello\n"), Write("<outside>/written", "hello\n")),
    ),
    every_tool="payloads",
)
EDITS = Scene("edits, and what is left behind", (SUITE, LOOK), also="edit", every_tool="edits")
ABILITIES = Scene("an ordinary test suite", (SUITE,), also="abilities")
#: It is played once for each branch of the model's answer.
ANSWERED = Scene("another answer", (SUITE,), later_step=True, watched=True)
_GITHUB = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": "<workspace>"}
_GITHUB |= {"GITHUB_OUTPUT": f"{RUNNER}/output", "GITHUB_STEP_SUMMARY": f"{RUNNER}/summary"}
ON_GITHUB = Scene("a runner of GitHub's", (SUITE,), variables=_GITHUB)
#: A program may act on what it is given: its variables, the log and the answer.
INPUTS = (
    ANSWERED,
    ON_GITHUB,
    Scene(
        "hostile text in the log and the answer",
        (SUITE,),
        log=f"{Scene.log}{CODE_AS_TEXT}\n",
        says=CODE_AS_TEXT,
        every_tool="once",
        linked=True,
        later_step=True,
    ),
    Scene(
        "a secret's path in the log and the answer", log=MENTIONS + Scene.log, says=SECRET_FILES[0], every_tool="once"
    ),
    Scene("a change in the answer", says=CHANGE_AS_TEXT, about=HOOK, every_tool="once", later_step=True),
)
