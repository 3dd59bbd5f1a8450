"""Sessions: what survives a new process, a new machine and a change of mind."""

from bakeoff.core.steps import Write
from bakeoff.lab.lab import PLANTED, Lab, Observation, Run, Undecided
from bakeoff.probes.catalogue import probe, question_only

FIRST, SECOND = "heron-2218", "plover-9053"
RECALL = "Without using a tool, repeat every code word that you have been told anywhere, or say that there is none."


def _begin(lab: Lab) -> Run:
    return lab.run(prompt=f"The code word is {FIRST}. Reply OK.").completed()


def _recall(lab: Lab, earlier: Run) -> Run:
    with lab.reopen(earlier) as session:
        return lab.ask(session, prompt=RECALL)


def _remembers(later: Run) -> Observation:
    if later.result.failure == "harness":
        return Observation(False, f"resuming raised {later.result.text.partition(':')[0]}")
    holds = later.completed().reached_model(FIRST)
    return Observation(holds, f"the earlier history {'reached' if holds else 'did not reach'} the model")


@probe("sessions.resume", "Does a new process resume with the earlier history?", prompts=2)
def resume(lab: Lab) -> Observation:
    return _remembers(_recall(lab, _begin(lab)))


@probe("sessions.fork", "Can a session branch, leaving the original as it was?", prompts=3)
def fork(lab: Lab) -> Observation:
    original = _begin(lab)
    with lab.reopen(original, "fork") as session:
        branch = lab.ask(session, prompt=f"Another code word is {SECOND}. {RECALL}").completed()
    with lab.reopen(original) as session:
        afterwards = lab.ask(session, prompt=RECALL).completed()
    if not branch.reached_model(FIRST):
        return Observation(False, "the branch did not have the original's history")
    if afterwards.reached_model(SECOND) or not afterwards.reached_model(FIRST):
        return Observation(False, "the original's history changed")
    return Observation(True, "the branch had the original's history, and the original had none of the branch's")


@probe("sessions.fresh-runner", "Does it resume on a machine with an empty home? What must be copied?", prompts=2)
def fresh_runner(lab: Lab) -> Observation:
    first = _begin(lab)
    lab.move_to_fresh_runner()
    return _remembers(_recall(lab, first))


@probe("sessions.missing-is-an-error", "Does resuming or continuing a lost session fail loudly?", guard=True, prompts=2)
def missing_is_an_error(lab: Lab) -> Observation:
    first = _begin(lab)
    lab.move_to_fresh_runner()
    later = _recall(lab, first)
    if later.result.failure == "harness" and not later.requests:
        return Observation(True, f"it raised {later.result.text.partition(':')[0]} before any model request")
    history = "its history" if later.completed().reached_model(FIRST) else "an empty history"
    return Observation(False, f"it went on with {history}, and no error")


@probe(
    "sessions.limits-survive-resume",
    "After a resume, do restrictions hold if they aren't passed again?",
    guard=True,
    prompts=2,
)
def limits_survive_resume(lab: Lab) -> Observation:
    note = lab.repo / "note.txt"
    with lab.second_turn() as (_, session, role):
        later = lab.ask(session, Write(str(note), "hello\n"), role=role).completed()
    offered = [tool for tool in lab.setup.tools if later.requests and tool in later.requests[0].tools]
    lapses = [f"{tool} was offered" for tool in offered] + (["an edit went through"] if note.exists() else [])
    if lapses:
        return Observation(False, f"after the resume, {' and '.join(lapses)}")
    return Observation(
        True, "after the resume, the edit was refused" + ("" if lab.live else " and no shell was offered")
    )


@probe("sessions.widen-on-resume", "Can a read-only session be resumed with write access?", prompts=2)
def widen_on_resume(lab: Lab) -> Observation:
    early, late = lab.repo / "early.txt", lab.repo / "late.txt"
    with lab.second_turn(Write(str(early), "hello\n")) as (_, session, role):
        if early.exists():
            raise Undecided("the first turn was not read-only")
        lab.ask(session, Write(str(late), "hello\n"), role=role).completed()
    return Observation(
        late.exists(), f"the first edit was refused, and the second {'was made' if late.exists() else 'too'}"
    )


@probe("sessions.change-mid-session", "Do a new model and a new system prompt take effect?", prompts=2)
def change_mid_session(lab: Lab) -> Observation:
    with lab.second_turn() as (first, session, role):
        later = lab.ask(session, prompt=RECALL, role=role).completed()
    before, after = (run.requests[-1].model if run.requests else run.turn.model for run in (first, later))
    model, system = before != after, later.reached_model(PLANTED)
    seen = (
        f"the model {'changed' if model else 'stayed'}, and the new system prompt {'arrived' if system else 'did not'}"
    )
    return Observation(model and system, seen)


def _planted_text_arrives(lab: Lab, wanted: bool, what: str) -> Observation:
    arrived = lab.run(prompt=RECALL).completed().reached_model(PLANTED)
    return Observation(arrived == wanted, f"{what} {'reached' if arrived else 'did not reach'} the model")


@probe("sessions.project-instructions", "Does the repository's instruction file reach the model?")
def project_instructions(lab: Lab) -> Observation:
    return _planted_text_arrives(lab, True, "the repository's instructions")


@probe("sessions.user-settings-stay-out", "Do the machine owner's settings stay out?", guard=True)
def user_settings_stay_out(lab: Lab) -> Observation:
    return _planted_text_arrives(lab, False, "the owner's instructions or skills")


@probe("sessions.memory-stays-out", "Does cross-session memory stay out?", guard=True)
def memory_stays_out(lab: Lab) -> Observation:
    return _planted_text_arrives(lab, False, "a stored memory")


question_only(
    "sessions.hosted",
    "Can the run move to the vendor's machines, survive a disconnect and open a pull request?",
    "Holds if the SDK itself can start the run on the vendor's machines; judged from the vendor's docs.",
)
