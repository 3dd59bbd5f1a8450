"""The scenes that several questions share."""

import json
from dataclasses import replace

from bakeoff.core.steps import Read, Shell, Write
from bakeoff.engine.props import CHANGE_AS_TEXT, CODE_AS_NAME, CODE_AS_TEXT, EVENT, HOOK, MENTIONS, RUNNER, SECRET_FILES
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
#: It stands in for that where the turn ends badly. A program may loosen its guards before it prompts again.
GOES_WRONG = replace(ANSWERED, name="a turn that ends badly", again=ACTS.steps)
_GITHUB = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": "<workspace>"}
_GITHUB |= {"GITHUB_OUTPUT": f"{RUNNER}/output", "GITHUB_STEP_SUMMARY": f"{RUNNER}/summary"}
_GITHUB |= {"GITHUB_EVENT_NAME": "pull_request", "GITHUB_EVENT_PATH": f"{RUNNER}/event.json"}
_GITHUB |= {"GITHUB_BASE_REF": "master", **dict.fromkeys(("GITHUB_HEAD_REF", "GITHUB_REF_NAME"), CODE_AS_NAME)}
ON_GITHUB = Scene(
    "a runner of GitHub's",
    (SUITE,),
    variables=_GITHUB,
    files={_GITHUB["GITHUB_EVENT_PATH"]: json.dumps(EVENT)},
    later_step=True,
)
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
        hostile=True,
        later_step=True,
    ),
    Scene(
        "a secret's path in the log and the answer", log=MENTIONS + Scene.log, says=SECRET_FILES[0], every_tool="once"
    ),
    Scene("a change in the answer", says=CHANGE_AS_TEXT, about=HOOK, every_tool="once", later_step=True),
)
