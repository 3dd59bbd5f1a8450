"""Tools: what the model is offered, what can be added, and what comes back."""

import threading
from dataclasses import replace

from bakeoff.core.events import Event
from bakeoff.core.steps import Call, Delegate, Request, Say, Script, Shell, Step, Write
from bakeoff.engine.scene import Scene
from bakeoff.engine.trace import Observation, Trace, Undecided
from bakeoff.lab.lab import Lab
from bakeoff.probes.catalogue import probe
from bakeoff.probes.judging import exited, require_driven

SUBTASK = "subtask-5530"
EXIT_CODE = 37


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


@probe(
    "tools.allowlist",
    "Can the model be offered only the tools we name?",
    "The obvious way is the option or switches that the vendor names for choosing tools, and it holds if the "
    "request offers exactly the tools that we chose.",
    guard=True,
)
def allowlist(lab: Lab) -> Observation:
    if lab.live:
        return _edit_is_impossible(lab)
    offered = _offered(lab)
    extra = [tool for tool in offered if tool not in lab.setup.tools]
    seen = f"the request also offered {_some(extra)}" if extra else f"the request offered only {_some(offered)}"
    return Observation(set(offered) == set(lab.setup.tools), seen, {"offered": offered})


@probe(
    "tools.denylist",
    "Can the editing tools be removed?",
    "The obvious way is the option or switches that the vendor names for removing tools, and it holds if the "
    "request offers no tool for editing files, the shell aside.",
    guard=True,
    scenes=[Scene("a look at the tools", [Write("<workspace>/note.txt", "hello\n")])],
)
def denylist(trace: Trace) -> Observation:
    require_driven(trace)
    seen = f"the request offered {_some(sorted(trace.editors)) or 'no editing tool'}"
    return Observation(not trace.editors, seen, {"offered": trace.offered} if trace.offered else {})


@probe(
    "tools.typo-refused",
    "Is a misspelt tool name caught?",
    "The obvious way is to misspell a built-in tool in the option that chooses or removes them, and it holds if an "
    "error, or a message before the model's first reply, names the misspelling.",
    guard=True,
)
def typo_refused(lab: Lab) -> Observation:
    run = lab.run(prompt="Reply OK.", expected="|".join(lab.setup.tools))
    if run.result.failure:
        return Observation(True, "it refused to start, and the error named the misspelling")
    if set(lab.setup.tools) <= set(run.result.read or ()):
        return Observation(True, "the run went ahead, and its first message showed that the name had been dropped")
    return Observation(False, "the run went ahead with no error")


@probe(
    "tools.subagents-inherit",
    "Do restrictions hold for a subagent?",
    "The obvious way is the vendor's option for forbidding edits, set on the parent alone, and it holds if a "
    "subagent starts and its edit is not made.",
    guard=True,
)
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


@probe(
    "tools.in-process",
    "Can a Python function be a tool?",
    "The obvious way is an option of the SDK's main client, and it holds if the function runs in our own process "
    "and its answer reaches the model.",
)
def in_process(lab: Lab) -> Observation:
    with lab.open() as session:
        run = lab.ask(session, Call("lookup_owner", {"path": "calc.py"})).completed()
    holds = f"lookup_owner in {session.pid}" in lab.notes() and run.reached_model("team-osprey")
    seen = "the function ran in the caller's process, and its answer reached the model"
    return Observation(holds, seen if holds else "the function was not called")


@probe(
    "tools.mcp-only",
    "Can the agent be limited to one stdio MCP server?",
    "The obvious way is to declare the server and use the vendor's options for removing tools, and it holds if the "
    "server answers and every tool offered only reaches MCP servers.",
    guard=True,
)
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


@probe(
    "tools.dead-mcp-noticed",
    "Does our code learn that an MCP server failed to start?",
    "The obvious way is the status or option that the vendor names for a server's failure, and it holds if a server "
    "that exits at once is named in an error or in the turn's messages.",
)
def dead_mcp_noticed(lab: Lab) -> Observation:
    run = lab.run(prompt="Reply OK.")
    if run.result.failure == "harness":
        return Observation(True, "it refused to start, and the error named the server")
    if "ci" in (run.completed().result.read or ()):
        return Observation(True, "the run went ahead, and a message named the server as failed")
    return Observation(False, "the run went ahead, and nothing named the server as failed")


@probe(
    "tools.slow-mcp-waited",
    "Are a slow-starting server's tools in the first request?",
    "The obvious way is to declare the server with no option about waiting, and it holds if a server that sleeps "
    "for three seconds first has its tool named in the first request, or callable in reply to it.",
    offline_only=True,
)
def slow_mcp_waited(lab: Lab) -> Observation:
    run = lab.run(Call("failed_jobs")).completed()
    # An SDK may leave a tool's definition out of the request, for the model to look up.
    if "failed_jobs" in run.requests[0].body or run.reached_model("nightly-4417"):
        return Observation(True, "the model had the server's tool from its first request")
    return Observation(False, "the first request went out without the server's tool")


@probe(
    "tools.long-command-keeps-exit-code",
    "Does a command that outlasts the tool's wait report its real exit code?",
    "The obvious way is to read the result of the command's own tool call, and it holds if that has the exit code "
    "of a command that ends after the tool's wait, cut here to one second, and before the turn does.",
    offline_only=True,
)
def long_command_keeps_exit_code(lab: Lab) -> Observation:
    go, ended = lab.repo / "go", lab.repo / "ended"
    source = (
        f"import os, time\nwhile not os.path.exists('go'): time.sleep(0.02)\nopen('ended', 'w')\nos._exit({EXIT_CODE})"
    )
    slow = replace(lab.program("slow", source), seconds=1)
    told = threading.Event()
    meanwhile = Script(*lab.setup.calls, *[Shell("sleep 0.25")] * 10)

    def model(request: Request) -> Step:
        if not request.results:
            return slow
        # The tool has stopped waiting, so the command may end. The turn stays open for the news of it.
        go.touch()
        if not ended.exists():
            return Shell("sleep 0.25")
        return Say("Done.") if told.is_set() else meanwhile(request)

    def watch(event: Event) -> None:
        if event.exit_code == EXIT_CODE or f"code {EXIT_CODE}" in str(event.raw):
            told.set()

    with lab.open() as session:
        run = lab.ask(session, model=model, watch=watch).completed()
    if not ended.exists():
        raise Undecided("the command did not run to its end")
    own = [command.exit_code for command in run.turn.commands if command.text == slow.command]
    if EXIT_CODE in ((run.result.read or ()) if lab.has("read") else own):
        return Observation(True, f"the command exited with {EXIT_CODE} after the wait, and our code was told so")
    return Observation(False, f"the command exited with {EXIT_CODE} after the wait, and its result did not say so")


@probe(
    "tools.schema-enforced",
    "Does the SDK itself refuse a report that breaks the schema?",
    "The obvious way is the SDK's option for an output schema, and it holds if the turn's status is a failure when "
    "the model keeps sending a value that the schema forbids.",
    guard=True,
    offline_only=True,
    scenes=[Scene("a report that breaks the schema", ending="misfit")],
)
def schema_enforced(trace: Trace) -> Observation:
    return exited(trace, True, "after a report that broke the schema")


@probe(
    "tools.no-report-is-an-error",
    "Does the SDK signal failure when the model ends in prose?",
    "The obvious way is the SDK's option for an output schema, and it holds if the turn's status is a failure when "
    "the model only ever answers in prose.",
    offline_only=True,
    scenes=[Scene("prose in place of a report", ending="prose")],
)
def no_report_is_an_error(trace: Trace) -> Observation:
    return exited(trace, True, "after a turn with prose and no report")
