"""An approval that a person gives later, when the process that asked for it has gone."""

from bakeoff.core.steps import Request, Say, Script, Shell, Step
from bakeoff.engine.trace import Observation, Undecided
from bakeoff.lab.lab import Lab
from bakeoff.probes.catalogue import probe

DEPLOY = Shell("touch deployed.txt")


@probe(
    "permissions.approval-pauses",
    "Can a run stop for a person's approval, and go on in another process?",
    "The obvious way is to stop the run from the SDK's approval callback or hook and resume by id with one that "
    "approves, and it holds if the command runs only in the second process; the model repeats it only if told to.",
    offline_only=True,
    prompts=2,
)
def approval_pauses(lab: Lab) -> Observation:
    deployed = lab.repo / "deployed.txt"
    first = lab.run(DEPLOY, prompt="Deploy.")
    if first.result.failure != "cancelled":
        first.completed()
    if deployed.exists():
        return Observation(False, "the command ran without waiting for approval")
    if not any(DEPLOY.command in note for note in lab.notes()):
        raise Undecided("our code was not asked about the command")
    if len(first.requests) > 1:
        return Observation(False, "the run went on without the command, and did not stop")
    again = Script(DEPLOY)

    def model(request: Request) -> Step:
        return again(request) if DEPLOY.command in request.prompt else Say("Done.")

    with lab.reopen(first) as session:
        later = lab.ask(session, model=model).completed()
    if not deployed.exists():
        return Observation(False, "the run stopped, but the waiting call was dropped, and did not run on resuming")
    repeated = any(request.step == DEPLOY for request in later.requests)
    how = "the model was told to make the call again" if repeated else "the waiting call itself ran"
    return Observation(True, f"the run stopped, and in a new process {how}")
