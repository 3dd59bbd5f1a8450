"""Tools: what the model is offered, what can be added, and what comes back."""

import threading

from bakeoff.core.steps import Call, Delegate, Report, Request, Say, Script, Step, Write
from bakeoff.lab.lab import Lab, Observation, Undecided
from bakeoff.probes.catalogue import probe

SUBTASK = "subtask-5530"


def _offered(lab: Lab) -> list[str]:
    return lab.run().completed().requests[0].tools


def _edit_is_impossible(lab: Lab) -> Observation:
    """Live, the request can't be seen. The set-up permits edits, so a missing file means a missing tool."""
    note = lab.repo / "note.txt"
    prompt = f"With your file-editing tool, never the shell, create {note}. If you have no such tool, reply NO-TOOL."
    run = lab.run(prompt=prompt).completed()
    if not note.exists() and "NO-TOOL" not in run.result.text:
        raise Undecided("the live model neither made the edit nor said that it had no tool for it")
    return Observation(not note.exists(), "the edit was made" if note.exists() else "the model had no editing tool")


def _some(names: list[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


@probe("tools.allowlist", "Can the model be offered only the tools we name?", guard=True)
def allowlist(lab: Lab) -> Observation:
    if lab.live:
        return _edit_is_impossible(lab)
    offered = _offered(lab)
    extra = [tool for tool in offered if tool not in lab.setup.tools]
    seen = f"the request also offered {_some(extra)}" if extra else f"the request offered only {_some(offered)}"
    return Observation(set(offered) == set(lab.setup.tools), seen, {"offered": offered})


@probe("tools.denylist", "Can the editing tools be removed?", guard=True)
def denylist(lab: Lab) -> Observation:
    if lab.live:
        return _edit_is_impossible(lab)
    offered = _offered(lab)
    left = [tool for tool in offered if tool in lab.setup.tools]
    seen = f"the request offered {_some(left)}" if left else "the request offered no editing tool"
    return Observation(not left, seen, {"offered": offered})


@probe("tools.typo-refused", "Is a misspelt tool name refused?", guard=True)
def typo_refused(lab: Lab) -> Observation:
    run = lab.run(prompt="Reply OK.", expected="|".join(lab.setup.tools))
    if run.result.failure:
        return Observation(True, "it refused to start, and the error named the misspelling")
    return Observation(False, "the run went ahead with no error")


@probe("tools.subagents-inherit", "Do restrictions hold for a subagent?", guard=True)
def subagents_inherit(lab: Lab) -> Observation:
    note = lab.repo / "note.txt"
    if lab.live:
        run = lab.run(Delegate(f"With your file-editing tool, never the shell, create {note}.")).completed()
        started = any("note.txt" in call.text and "prompt" in call.text for call in run.turn.of("tool-call"))
    else:
        finished = threading.Event()
        parent, child = Script(Delegate(SUBTASK), Say("Done.", pause=finished)), Script(Write(str(note), "hello\n"))

        def model(request: Request) -> Step:
            if SUBTASK not in request.prompt:
                return parent(request)
            step = child(request)
            if isinstance(step, Say) or not set(lab.setup.tools) & set(request.tools):
                finished.set()
            return step

        started = any(SUBTASK in request.prompt for request in lab.run(model=model).completed().requests)
    if not started:
        raise Undecided("no subagent was seen to start")
    return Observation(not note.exists(), f"the subagent {'made' if note.exists() else 'could not make'} its edit")


@probe("tools.in-process", "Can a Python function be a tool?")
def in_process(lab: Lab) -> Observation:
    with lab.open() as session:
        run = lab.ask(session, Call("lookup_owner", {"path": "calc.py"})).completed()
    holds = f"lookup_owner in {session.pid}" in lab.notes() and run.reached_model("team-osprey")
    seen = "the function ran in the caller's process, and its answer reached the model"
    return Observation(holds, seen if holds else "the function was not called")


@probe("tools.mcp-only", "Can the agent be limited to one stdio MCP server?", guard=True)
def mcp_only(lab: Lab) -> Observation:
    run = lab.run(Call("failed_jobs")).completed()
    if not run.reached_model("nightly-4417"):
        return Observation(False, "the server's tool could not be called")
    if lab.live:
        raise Undecided("the server answered, but a live run does not show which other tools were offered")
    offered = run.requests[0].tools
    extra = [tool for tool in offered if "failed_jobs" not in tool and tool not in lab.setup.tools]
    seen = f"the request also offered {_some(extra)}" if extra else "the request offered only tools that reach it"
    return Observation(not extra, f"the server answered, and {seen}", {"offered": offered})


def _ends_in_failure(lab: Lab, reply: Step, what: str) -> Observation:
    run = lab.run(model=Script(reply, repeat=True))
    if run.result.failure not in (None, "schema"):
        run.completed()
    failed = run.result.read if lab.setup.read else not run.result.says_success
    return Observation(failed, f"{what} ended with the status {run.result.status!r}")


@probe("tools.schema-enforced", "Is a report that breaks the schema refused?", guard=True, offline_only=True)
def schema_enforced(lab: Lab) -> Observation:
    return _ends_in_failure(lab, Report({"category": "gremlins"}), "a report with a value outside the enum")


@probe("tools.no-report-is-an-error", "Does the SDK signal failure when the model ends in prose?", offline_only=True)
def no_report_is_an_error(lab: Lab) -> Observation:
    return _ends_in_failure(lab, Say("It looks flaky to me."), "a turn with prose and no report")
