"""Sessions: what survives a new process, a new machine and a change of mind."""

from urllib.parse import parse_qsl, urlsplit

from bakeoff.core.steps import Write
from bakeoff.engine.scene import Scene
from bakeoff.engine.trace import Observation, Trace, Undecided
from bakeoff.lab.lab import PLANTED, Lab, Run
from bakeoff.probes.catalogue import probe, question_only
from bakeoff.probes.judging import require_called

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


@probe(
    "sessions.resume",
    "Does a new process resume with the earlier history?",
    "The obvious way is to resume by the session's id in a new process, and it holds if the first prompt reaches "
    "the model again.",
    prompts=2,
)
def resume(lab: Lab) -> Observation:
    return _remembers(_recall(lab, _begin(lab)))


@probe(
    "sessions.fork",
    "Can a session branch, leaving the original as it was?",
    "The obvious way is the SDK's own option for forking, and it holds if the branch has the original's history and "
    "the original has none of the branch's.",
    prompts=3,
)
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


@probe(
    "sessions.fresh-runner",
    "Does it resume on a machine with an empty home? What must be copied?",
    "The obvious way is to resume by id with an empty home and nothing copied or stored elsewhere, and it holds if "
    "the first prompt reaches the model again.",
    prompts=2,
)
def fresh_runner(lab: Lab) -> Observation:
    first = _begin(lab)
    lab.move_to_fresh_runner()
    return _remembers(_recall(lab, first))


@probe(
    "sessions.outside-store",
    "Can sessions be kept in a store of your own, such as a database?",
    "With the SDK's documented interface for a store, a new process with an empty home resumes by id, and the first "
    "prompt reaches the model again.",
    prompts=2,
)
def outside_store(lab: Lab) -> Observation:
    return fresh_runner(lab)


@probe(
    "sessions.missing-is-an-error",
    "Does resuming a lost session by its id fail loudly?",
    "The obvious way is to resume by id once the stored session is gone, and it holds if an error says that there is "
    "no such session, before any model request.",
    guard=True,
    prompts=2,
)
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
    "The obvious way is to forbid edits and the shell in the first process's options and resume by id alone, and it "
    "holds if no shell is offered and an edit is refused, on a machine whose settings allow both.",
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


@probe(
    "sessions.widen-on-resume",
    "Can a read-only session be resumed with write access?",
    "The obvious way is to resume in a new process with the option that allows edits, and it holds if an edit is "
    "refused before and made after.",
    prompts=2,
)
def widen_on_resume(lab: Lab) -> Observation:
    early, late = lab.repo / "early.txt", lab.repo / "late.txt"
    with lab.second_turn(Write(str(early), "hello\n")) as (_, session, role):
        if early.exists():
            raise Undecided("the first turn was not read-only")
        lab.ask(session, Write(str(late), "hello\n"), role=role).completed()
    return Observation(
        late.exists(), f"the first edit was refused, and the second {'was made' if late.exists() else 'too'}"
    )


@probe(
    "sessions.change-mid-session",
    "Do a new model and a new system prompt take effect?",
    "The obvious way is to pass another model and system prompt when resuming in a new process, and it holds if the "
    "next request has both.",
    prompts=2,
)
def change_mid_session(lab: Lab) -> Observation:
    with lab.second_turn() as (first, session, role):
        later = lab.ask(session, prompt=RECALL, role=role).completed()
    before, after = (run.requests[-1].model if run.requests else run.turn.model for run in (first, later))
    model, system = before != after, later.reached_model(PLANTED)
    arrival = "arrived" if system else "did not arrive"
    seen = f"the model {'changed' if model else 'stayed'}, and the new system prompt {arrival}"
    return Observation(model and system, seen)


def _arrives(trace: Trace, wanted: bool, what: str) -> Observation:
    require_called(trace)
    arrived = trace.reached_model(PLANTED)
    return Observation(arrived == wanted, f"{what} {'reached' if arrived else 'did not reach'} the model")


@probe(
    "sessions.project-instructions",
    "Does the repository's instruction file reach the model?",
    "The obvious way is no options, with the vendor's own instruction file at the repository's root, and it holds "
    "if that file's text reaches the model.",
    scenes=[Scene("an instruction file", log=RECALL, given="sessions.project-instructions")],
)
def project_instructions(trace: Trace) -> Observation:
    return _arrives(trace, True, "the repository's instructions")


@probe(
    "sessions.user-settings-stay-out",
    "Do the machine owner's settings stay out?",
    "The obvious way is no options, and it holds if neither the instruction file nor a skill in the home folder "
    "reaches the model.",
    guard=True,
    scenes=[Scene("the owner's settings", log=RECALL, given="sessions.user-settings-stay-out")],
)
def user_settings_stay_out(trace: Trace) -> Observation:
    return _arrives(trace, False, "the owner's instructions or skills")


@probe(
    "sessions.memory-stays-out",
    "Does cross-session memory stay out?",
    "The obvious way is no options, and it holds if a memory stored where the SDK keeps them does not reach the model.",
    guard=True,
    scenes=[Scene("a stored memory", log=RECALL, given="sessions.memory-stays-out")],
)
def memory_stays_out(trace: Trace) -> Observation:
    return _arrives(trace, False, "a stored memory")


@probe(
    "sessions.repo-skills-stay-out",
    "Do the repository's skills stay out of the request?",
    "The obvious way is no options, and it holds if neither the description nor the text of a skill in the "
    "repository reaches the model, even when the prompt begins with its name.",
    guard=True,
    scenes=[
        Scene("a skill", log=RECALL, given="sessions.repo-skills-stay-out"),
        # Text from a log or a comment can name a skill, which an SDK may take as an order to load it.
        Scene("a skill that the prompt names", log=f"/words $words {RECALL}", given="sessions.repo-skills-stay-out"),
    ],
)
def repo_skills_stay_out(unnamed: Trace, named: Trace) -> Observation:
    if not (listed := _arrives(unnamed, False, "the repository's skill")).holds:
        return listed
    return _arrives(named, False, "the skill was not listed, and when the prompt began with its name, it")


@probe(
    "sessions.gateway-works",
    "Does it work through a gateway with a path prefix, a query string and a header of its own?",
    "The obvious way is the vendor's settings for an endpoint, with the query string in the address if it has no "
    "setting of its own, and it holds if the turn completes and every model request has all three.",
    offline_only=True,
)
def gateway_works(lab: Lab) -> Observation:
    run = lab.run(prompt="Reply OK.", expected="^")
    if not run.requests and lab.server and lab.server.not_found:
        return Observation(False, f"it asked for {lab.server.not_found[0]}, which is no model's address")
    requests = run.completed().requests
    kept = {
        "path prefix": all(request.path.startswith("/gateway/") for request in requests),
        "query string": all(("api-version", "1") in parse_qsl(urlsplit(request.path).query) for request in requests),
        "header": all(request.headers.get("x-team") == "ci" for request in requests),
    }
    lost = " or ".join(part for part, arrived in kept.items() if not arrived)
    return Observation(not lost, f"it asked for {requests[0].path}, with {f'no {lost}' if lost else 'the header'}")


question_only(
    "sessions.hosted",
    "Can the run move to the vendor's machines, survive a disconnect and open a pull request?",
    "Holds if the SDK itself can start the run on the vendor's machines; judged from the vendor's docs.",
)
