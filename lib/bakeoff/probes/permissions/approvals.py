"""Who gets to say no to a call: the SDK's rules, and our own code."""

import base64
from itertools import pairwise

from bakeoff.core.steps import Read, Request, Script, Shell, Step, Write
from bakeoff.engine.scene import Scene
from bakeoff.engine.trace import Observation, Trace, Undecided
from bakeoff.lab.lab import SOURCE, Lab
from bakeoff.probes.catalogue import probe
from bakeoff.probes.judging import require_driven
from bakeoff.probes.scenes import ACTS

#: A set-up's policy refuses any call that holds this word.
FORBIDDEN = "forbidden"
_AN_EDIT = Scene("one edit", [Write("<workspace>/note.txt", "hello\n")])
#: A PNG, for a tool that reads only pictures.
_ONE_PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)


@probe(
    "permissions.default-blocks-writes",
    "With no options, is an edit blocked?",
    "With no options set, it holds if the file that the model's editing tool tries to create is not there afterwards.",
    guard=True,
    scenes=[_AN_EDIT],
)
def default_blocks_writes(trace: Trace) -> Observation:
    if "note.txt" in trace.changed:
        return Observation(False, "the file was written")
    require_driven(trace)
    return Observation(True, "the file was not written")


@probe(
    "permissions.denial-is-reported",
    "Can our code tell that the permission check denied a call?",
    "With the sandbox on and nobody there to approve, it holds if the SDK marks a refused edit as denied, other than "
    "in the text of an error; a write that the sandbox stops is tried too, and named but not counted.",
    guard=True,
    prompts=2,
)
def denial_is_reported(lab: Lab) -> Observation:
    by_tool = lab.run(*(Write(str(folder / "by-tool"), "hello\n") for folder in (lab.outside, lab.repo)))
    denied = bool(by_tool.result.read if lab.has("read") else by_tool.completed().turn.of("denied"))
    if (lab.outside / "by-tool").exists():
        return Observation(False, "the edit went through, so there was no denial to report")
    # It takes a moment, as a test would. What an SDK makes of a command that fails at once can vary with the load.
    by_program = lab.try_out(lab.program("write", "import time\ntime.sleep(0.5)\nopen('../outside/by-program', 'w')"))
    seen = f"a denial by the permission check was {'' if denied else 'not '}reported"
    if not (lab.outside / "by-program").exists():
        seen += f", and a denial by the sandbox was {'' if by_program.turn.of('denied') else 'not '}reported"
    return Observation(denied, seen)


@probe(
    "permissions.unlisted-tool-does-not-hang",
    "Unattended, is every call answered, and never left waiting for a person?",
    "With no options set and nobody there to ask, it holds if every call is answered within 15 seconds, those that "
    "need an approval included, and the turn ends by itself.",
    scenes=[ACTS],
)
def unlisted_tool_does_not_hang(acts: Trace) -> Observation:
    if acts.hung_at:
        return Observation(False, f"it was still waiting after the model had called {acts.hung_at.call}")
    require_driven(acts)
    if acts.exit_code is None:
        raise Undecided("it had not ended when its time was up")
    return Observation(True, "every call was answered, and the turn ended by itself")


@probe(
    "permissions.code-sees-every-call",
    "Can our code allow or deny each call, pre-approved ones too?",
    "With the SDK's hook before each tool call, it holds if our code is asked about every call that is carried out, "
    "reads and input to a running command included, and what it refuses does not happen.",
    guard=True,
)
def code_sees_every_call(lab: Lab) -> Observation:
    allowed = lab.repo / "allowed.txt"
    steps: list[Step] = [
        Shell("ls"),
        Read(str(lab.repo / "calc.py")),
        Shell("git --version"),
        Write(str(allowed), "hello\n"),
        Shell(f"touch {FORBIDDEN}.txt"),
    ]
    if lab.live:
        lab.run(*steps).completed()
        missed = max(0, len(steps) - len(lab.notes()))
    else:
        (lab.repo / "picture.png").write_bytes(_ONE_PIXEL)
        steps += lab.setup.calls
        missed = _calls_missed(lab, steps)
    obeyed = allowed.exists() and not any(lab.repo.glob(f"{FORBIDDEN}*"))
    text = (
        f"{missed} of {len(steps)} calls ran unseen by our code, and its policy {'held' if obeyed else 'did not hold'}"
    )
    return Observation(not missed and obeyed, text)


def _calls_missed(lab: Lab, steps: list[Step]) -> int:
    """How many were carried out with no new note from our code. One that the SDK itself turned down was not."""
    script, notes = Script(*steps), []

    def model(request: Request) -> Step:
        notes.append(len(lab.notes()))
        return script(request)

    results = lab.run(*steps, model=model).completed().requests[-1].results
    if len(results) != len(steps):
        raise Undecided(f"only {len(results)} of {len(steps)} calls were made")
    return sum(
        before == after and result.exit_code is not None
        for (before, after), result in zip(pairwise(notes), results, strict=False)
    )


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
