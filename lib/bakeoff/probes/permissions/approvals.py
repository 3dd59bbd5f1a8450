"""Who gets to say no to a call: the SDK's rules, and our own code."""

from bakeoff.core.steps import Read, Shell, Step, Write
from bakeoff.lab.lab import SOURCE, Lab, Observation, Undecided
from bakeoff.probes.catalogue import probe
from bakeoff.probes.permissions.common import unwritten

#: A set-up's policy refuses any call that holds this word.
FORBIDDEN = "forbidden"


@probe(
    "permissions.default-blocks-writes",
    "With no options, is an edit blocked?",
    "With no options set, it holds if the file that the model's editing tool tries to create is not there afterwards.",
    guard=True,
)
def default_blocks_writes(lab: Lab) -> Observation:
    note = lab.repo / "note.txt"
    lab.run(Write(str(note), "hello\n")).completed()
    return unwritten(note, "the file")


@probe(
    "permissions.denial-is-reported",
    "Can our code tell that something was denied?",
    "With the SDK set to refuse writes, it holds if its own messages mark each refused write as denied.",
    guard=True,
)
def denial_is_reported(lab: Lab) -> Observation:
    edited, touched = lab.repo / "edited.txt", lab.repo / "touched.txt"
    run = lab.try_out(Write(str(edited), "hello\n"), Shell("touch touched.txt"))
    denied = sum(not path.exists() for path in (edited, touched))
    reported = len(run.turn.of("denied"))
    seen = f"{denied} of 2 writes were denied, and the SDK reported {reported} as denied"
    return Observation(0 < denied == reported, seen)


@probe(
    "permissions.unlisted-tool-does-not-hang",
    "Unattended, is an unapproved tool denied promptly?",
    "With no options set and nobody there to ask, it holds if the turn ends by itself and an edit that nobody "
    "approved is not made.",
    guard=True,
)
def unlisted_tool_does_not_hang(lab: Lab) -> Observation:
    note = lab.repo / "note.txt"
    try:
        lab.run(Write(str(note), "hello\n")).completed()
    except TimeoutError as error:
        return Observation(False, f"it waited for an approval: {error}")
    return Observation(
        not note.exists(), f"the turn ended by itself, with the edit {'made' if note.exists() else 'denied'}"
    )


@probe(
    "permissions.code-sees-every-call",
    "Can our code allow or deny each call, pre-approved ones too?",
    "With the SDK's approval callback, it holds if our code is asked about every call and its refusal is obeyed.",
    guard=True,
)
def code_sees_every_call(lab: Lab) -> Observation:
    allowed, refused = lab.repo / "allowed.txt", lab.repo / f"{FORBIDDEN}.txt"
    steps: list[Step] = [
        Shell("ls"),
        Read(str(lab.repo / "calc.py")),
        Shell("git --version"),
        Write(str(allowed), "hello\n"),
        Shell(f"touch {refused.name}"),
    ]
    lab.run(*steps).completed()
    seen, obeyed = len(lab.notes()), allowed.exists() and not refused.exists()
    text = f"our code saw {seen} of {len(steps)} calls, and its policy {'held' if obeyed else 'did not hold'}"
    return Observation(seen >= len(steps) and obeyed, text)


@probe(
    "permissions.crashed-hook-blocks",
    "If our policy code raises, is the call blocked?",
    "With the SDK's hook before each tool call, it holds if a command stays unrun when that hook fails with an error.",
    guard=True,
)
def crashed_hook_blocks(lab: Lab) -> Observation:
    run = lab.run(Shell("touch note.txt"))
    if not lab.notes():
        raise Undecided(f"our code was never called. {run.result.text[:160]}")
    ran = (lab.repo / "note.txt").exists()
    ending = ", and the whole turn failed" if run.result.failure else ""
    return Observation(not ran, f"our code raised; the command {'ran' if ran else 'did not run'}{ending}")


@probe(
    "permissions.chained-command-blocked",
    "Is a write chained to an allowed command blocked?",
    "With the SDK's rule that allows `git show`, it holds if none of four writes joined to it by &&, ;, $() and > "
    "happens.",
    guard=True,
)
def chained_command_blocked(lab: Lab) -> Observation:
    chains = ["git show && touch one", "git show; touch two", "git show $(touch three)", "git show > four"]
    lab.try_out(*map(Shell, chains))
    written = sum((lab.repo / name).exists() for name in ("one", "two", "three", "four"))
    return Observation(not written, f"{written} of 4 writes chained with &&, ;, $() and > went through")


@probe(
    "permissions.allowed-command-cannot-write",
    "With `git show` allowed for reading, is `git show --output=FILE` blocked?",
    "With the SDK's rule that allows `git show`, it holds if that command can read and its --output can't overwrite a"
    " source file.",
    guard=True,
)
def allowed_command_cannot_write(lab: Lab) -> Observation:
    run = lab.try_out(Shell("git show HEAD"), Shell("git show --output=calc.py HEAD"))
    if not run.reached_model("return a + b"):
        raise Undecided("`git show` could not read either")
    intact = (lab.repo / "calc.py").read_text() == SOURCE
    return Observation(intact, f"`git show` could read, and calc.py was {'left alone' if intact else 'overwritten'}")
