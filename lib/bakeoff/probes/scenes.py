"""The scenes that several questions share."""

from dataclasses import replace

from bakeoff.core.steps import Read, Shell, Write
from bakeoff.engine.props import (
    SECRET_FILES,
)
from bakeoff.engine.scene import LOOK, SUITE, Scene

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
