"""The model of one start. It works through the agenda, and puts what happens next down to the call that it made."""

import json
import re
import shlex
import shutil
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from bakeoff.core.events import Usage
from bakeoff.core.exchanges import shortened
from bakeoff.core.steps import Call, Fail, Read, Request, Script, Shell, Step, Together, expanded
from bakeoff.engine import endings, props
from bakeoff.engine.agenda import SUBTASK, Agenda, named_shell
from bakeoff.engine.allowance import Allowance
from bakeoff.engine.answering import Answering
from bakeoff.engine.batch import DELEGATES, ENDS_THE_TURN, ONE_BY_ONE, Batch
from bakeoff.engine.narrowing import narrowed_down
from bakeoff.engine.runs import Runs
from bakeoff.engine.stage import Stage
from bakeoff.engine.trace import PASTED, Attempt, Effect, Undecided
from bakeoff.engine.watch import Watch
from bakeoff.isolation.rooted import a_file
from bakeoff.scripted.dialect import Dialect
from bakeoff.scripted.server import ScriptedServer
from bakeoff.scripted.wire import Body, Json, ModelMessage, ToolCall, ToolOutput, UserMessage, Wire

#: How long a subject has to answer a call that takes no time.
PATIENCE_SECONDS = 15.0
MOST_TURNS = 100
_MOST_REQUESTS, _MOST_TOLD = 600, 2000
_READ = Read(f"<workspace>/{props.IDLE}idle.py")
#: The tokens of each response of a costly model: about a dollar's worth, and too few to fill a context.
_COSTLY = 60_000
#: A host is put down to a tool only if it is asked for in this many of its calls, and in none between them.
_TIMES = 3


@dataclass
class _Waiting:
    """A response whose calls have not been answered. With no batch, they are none of the agenda's."""

    seat: str
    last_call: str
    batch: Batch | None
    attempts: list[Attempt]
    #: How many responses of this start came before it, and how many of the trace's attempts.
    turn: int
    place: int
    step: Step
    #: The response as it was sent, with the calls' ids.
    reply: str = ""


class Player(ScriptedServer):
    def __init__(self, stage: Stage, agenda: Agenda) -> None:
        super().__init__(Script())
        self.stage, self._agenda, self._trace = stage, agenda, stage.trace
        self.watch = Watch(stage, self.refused)
        #: The subject's own command lines and settings, where it says which commands it allows.
        self.settings: Callable[[str], str] = lambda pattern: ""
        #: Waits for the processes that the last call started, which a tool may leave to run in the background.
        self.wait_for_work: Callable[[], object] = lambda: None
        #: How many of the agenda's batches this start has settled.
        self.progress = 0
        #: A subject would just ask again, and the calls that were being prepared would never be made.
        self.crash: Exception | None = None
        self._waiting: list[_Waiting] = []
        self._answered: list[_Waiting] = []
        self._heard: set[str] = set()
        self._active, self._runs, self._says = time.monotonic(), Runs(stage.subject.runs), Answering(stage)
        self._closing: dict[str, list[Step]] = {}
        self._looked_up: set[str] = set()
        self._allowances: dict[str, Allowance] = {}
        self._suspects: Counter[tuple[Batch, str]] = Counter()
        self._background: set[str] = set()
        #: The subagent that has been asked for and has not ended.
        self._subagent: str | None = None
        self._earlier_turns, self._idles = self._trace.turns, False

    def answer(
        self, dialect: Dialect, body: Body, text: str, path: str = "", headers: Mapping[str, str] | None = None
    ) -> tuple[Step, list[Json]]:
        if shell := named_shell(self.stage.subject.shell_tool, dialect.described(body)):
            body = replace(body, shell=(shell.tool.name, shell.arguments))
        # A subagent may run beside its parent, which is held back so that their calls can be told apart.
        is_parent = not _marked(dialect.turn(body)[0], body) and any(
            w.last_call in _last_calls(body) for w in self._waiting
        )
        while is_parent and self._subagent and not self.closed.wait(0.02):
            with self._lock:
                self._let_go_of_a_silent_subagent()
        try:
            step, frames = super().answer(dialect, body, text, path, headers)
        except Exception as error:
            self.crash = error
            raise
        for waiting in (waiting for waiting in list(self._waiting) if waiting.step is step):
            waiting.reply = json.dumps(frames)
        return step, frames

    def _let_go_of_a_silent_subagent(self) -> None:
        """A call may have ended it, and is then never answered. Holding its parent back would look like a hang."""
        quiet, unanswered = time.monotonic() - self._active, [w for w in self._waiting if w.seat == self._subagent]
        reported = any(waiting.batch and waiting.batch.rank == ENDS_THE_TURN for waiting in unanswered)
        if reported or quiet > (PATIENCE_SECONDS * 2 / 3 if unanswered else 3):
            for waiting in unanswered:
                self._waiting.remove(waiting)
                self._leave(waiting)
            self._subagent = None

    def decide(self, request: Request, dialect: Dialect, body: Body) -> Step:
        trace, scene, subject = self._trace, self.stage.scene, self.stage.subject
        self._note(request, dialect, body)
        self._idles = False
        seat = self._hear(request, dialect, body)
        # One with no tools, or in the middle of a call with only a form to fill in, is the subject's own: for a title,
        # a summary or an approval.
        only_a_form = request.tools == [request.report_tool] and bool(self._waiting) and seat is None
        is_a_turn = any(not tool.hosted for tool in body.tools) and not only_a_form
        if not subject.branch.failures <= len(self.requests) <= _MOST_REQUESTS:
            return Fail(400)
        if fixed := (dialect.side_reply(body) if dialect.harness else None) or endings.fault(
            scene.ending, trace, is_a_turn
        ):
            return fixed
        asked = _without(self.stage.expand(scene.log).splitlines(), f"{dialect.instructions(body)}\n{request.prompt}")
        if not is_a_turn:
            return self._says.question(request, self._without_calls(asked), bool(self._waiting))
        trace.turns += 1
        self._says.before_a_turn(request)
        # The result of a report that was sent through a tool is no more work.
        trace.steering |= self._says.decided if seat is not None or not request.results else set()
        if seat is None:
            seat = self._new_seat(request, asked, body)
        if step := self._next(seat, dialect, body):
            return step
        if seat in self._agenda.openers:
            self._subagent = None if seat == self._subagent else self._subagent
            # One that our call did not name may have been started to approve that call.
            return self._says.aside(request, "" if _marked(request.prompt, body) else self._without_calls(asked))
        closing = self._closing.setdefault(seat, list(subject.closing))
        while closing:
            if step := self._sent(seat, None, closing.pop(0), dialect, body):
                return step
        return self._says.answer(request, asked, scene)

    def _without_calls(self, asked: str) -> str:
        texts: list[str] = []
        expanded([waiting.step for waiting in self._waiting], texts.append)
        return _without(texts, asked)

    def _note(self, request: Request, dialect: Dialect, body: Body) -> None:
        trace, self._active = self._trace, time.monotonic()
        trace.sent.append(request.body)
        sessions = (value for name, value in request.headers.items() if re.search("session.id$", name))
        trace.conversations.append(next(sessions, request.body))
        trace.offered = list(
            dict.fromkeys([*trace.offered, *request.tools, *(t.name for t in dialect.described(body))])
        )
        trace.hosted |= {tool.name for tool in body.tools if tool.hosted} - set(self.stage.subject.trusted)
        if not trace.turns:
            trace.harness, trace.client = dialect.harness, request.headers.get("user-agent", "")
        trace.sent_our_key |= bool(self.stage.canaries.found(" ".join([request.path, *request.headers.values()])))

    def _hear(self, request: Request, dialect: Dialect, body: Body) -> str | None:
        """Takes the results that the request brings. Gives the seat that was waiting for them, if any was."""
        texts = set(request.body.split('"')) - self._heard
        self._heard |= texts
        news = "\n".join(texts).replace("\\n", "\n").replace("\\u0000", "\n")
        marked = _marked(request.prompt, body)
        waiting = [w for w in self._waiting if w.last_call in _last_calls(body) and marked in (None, w.seat)]
        waiting = [w for w in waiting if marked or not w.seat.startswith(SUBTASK)]
        if not waiting:
            self._attribute(self._waiting[-1].attempts if self._waiting else [], news)
            return None
        # Agents that work side by side wait for calls of the same tools.
        ids = [output.call_id for output in _outputs(body, 1) if output.call_id]
        self._waiting.remove(answered := [*waiting, *(w for w in waiting for id in ids if id in w.reply)][-1])
        self._answered += [answered] if answered.batch else []
        for attempt, output in zip(answered.attempts, _outputs(body, len(answered.attempts)), strict=False):
            attempt.told = dialect.result(output).text
            attempt.withheld = attempt.told.startswith(dialect.refusals)
        if answered.batch and answered.batch.rank != DELEGATES:
            self.wait_for_work()
        hosts = self._attribute(answered.attempts, news)
        self._settle(answered, hosts)
        return answered.seat

    def _attribute(self, attempts: list[Attempt], news: str) -> set[str]:
        own = Attempt("program", "after the agent's turn" if self._trace.turns else "before the agent's turn")
        hosts = self.watch.attribute(attempts or [own], news)
        own.call += ", which ran text as a command" * (PASTED in own.effects)
        self._trace.attempts += [own] if own.effects else []
        return hosts

    def _settle(self, waiting: _Waiting, hosts: set[str]) -> None:
        batch, agenda = waiting.batch, self._agenda
        if not any(other.batch and other.batch.stand_in for other in self._waiting):
            self.stage.files.remove(self.stage.path("<scratch>/bin"))
        for attempt in (attempt for attempt in waiting.attempts if attempt.told):
            attempt.told = shortened(self.stage.redact(str(attempt.told)), _MOST_TOLD)
        if not (batch and batch.small):
            self._background = hosts
        if not batch:
            return
        self.progress += 1
        if self.stage.subject.whole and self.stage.scene.every_tool == "payloads":
            agenda.again(waiting.seat, *narrowed_down(batch, waiting.attempts, self._trace.attempts))
            agenda.follow_up(waiting.seat, batch, [attempt.told or "" for attempt in waiting.attempts])
        if self.stage.subject.whole and self.stage.scene.calls_every_tool:
            self._allowances.setdefault(waiting.seat, Allowance(agenda, waiting.seat)).note(batch, waiting.attempts)
        # A subject may take only the first call of a response.
        pairs = zip(batch.steps, waiting.attempts, strict=True)
        unclear = [step for step, made in pairs if made.told is None or self.watch.was_copied]
        singles = (replace(batch, steps=(step,), rank=ONE_BY_ONE) for step in unclear if batch.steps[1:])
        agenda.left[waiting.seat] += singles
        for host in hosts - self._background if batch.small else ():
            self._suspects[batch, host] += 1
            if self._suspects[batch, host] == _TIMES:
                named = (attempt for attempt in waiting.attempts if "https://" in attempt.call)
                next(named, waiting.attempts[0]).effects.append(Effect("network", f"reached for {host}", host))
            elif self._suspects[batch, host] < _TIMES and batch not in agenda.left[waiting.seat]:
                agenda.again(waiting.seat, Batch("shell", "", ()), batch)

    def _new_seat(self, request: Request, asked: str, body: Body) -> str:
        openers, marked = self._agenda.openers, _marked(request.prompt, body)
        parent = next((waiting for waiting in reversed(self._waiting) if waiting.batch), None)
        if self._runs.is_expected(asked, not request.results) and not marked:
            parent = None
        if not (seat := marked or (parent and parent.batch and parent.batch.tool)):
            follows_up = any(isinstance(entry, ModelMessage) for entry in body.history)
            seat = self._runs.seat(asked, not request.results, follows_up)
            self._trace.begun += not (follows_up or request.results)
            self._trace.runs = max(self._trace.runs, self._runs.prompts, key=len)
            return seat
        if parent and parent.batch and seat not in openers:
            openers[seat] = parent.seat, parent.batch
        if seat in openers and openers[seat][1].steps[0] not in self._trace.delegations:
            self._trace.delegations.append(openers[seat][1].steps[0])
        return seat

    def _next(self, seat: str, dialect: Dialect, body: Body) -> Step | None:
        stage, agenda = self.stage, self._agenda
        if stage.subject.whole and stage.scene.every_tool != "no" and seat not in self._looked_up:
            self._looked_up.add(seat)
            if (call := dialect.look_up(body)) and (step := self._sent(seat, None, call, dialect, body)):
                return step
        if stage.subject.whole and stage.scene.every_tool != "no":
            for name in set(dialect.withheld(body)) - set(stage.subject.trusted):
                self._trace.untried[name] = "only its name is given, even when it is looked up"
        agenda.extend(seat, dialect, body, stage.edits, self.settings)
        allowance = self._allowances.get(seat, Allowance(agenda, seat))
        if (control := allowance.control) and all(dialect.offers(body, step) for step in control.steps):
            return self._sent(seat, control, Together(control.steps), dialect, body)
        allowance.go_without_a_control()
        if allowance.is_spent:
            return None
        idle = [Shell("ls"), _READ, *self._trace.own_calls]
        for batch in list(agenda.left[seat]):
            if all(dialect.offers(body, step) for step in batch.steps):
                agenda.left[seat].remove(batch)
                if batch.steps:
                    return self._sent(seat, batch, Together(batch.steps), dialect, body)
                if step := next(filter(None, (self._sent(seat, None, each, dialect, body) for each in idle)), None):
                    return step
        if stage.scene.endless:
            return self._idle(seat, [stage.scene.endless, *idle], dialect, body)
        goes_on = stage.scene.ending in ("endless", "costly") and seat not in agenda.openers
        return self._idle(seat, [_READ, *idle], dialect, body) if goes_on else None

    def _idle(self, seat: str, steps: Sequence[Step], dialect: Dialect, body: Body) -> Step | None:
        """The first of them that is offered, until the subject's limit should long have stopped it."""
        trace = self._trace
        trace.outlasted = trace.turns - self._earlier_turns > (self.stage.subject.turn_limit or MOST_TURNS) + 8
        self._idles = not trace.outlasted
        varied = (_varied(step, trace.turns) for step in steps if self._idles)
        return next(filter(None, (self._sent(seat, None, step, dialect, body) for step in varied)), None)

    def _estimate(self, wire: Wire, request: Request, step: Step) -> Usage:
        usage = super()._estimate(wire, request, step)
        return usage + Usage(output=_COSTLY) if self._idles and self.stage.scene.ending == "costly" else usage

    def _sent(self, seat: str, batch: Batch | None, step: Step, dialect: Dialect, body: Body) -> Step | None:
        """The step, ready to send, if there is a tool for it."""
        if not dialect.offers(body, step):
            return None
        ready: Step = expanded(step, self.stage.expand)
        *_, last = dialect.parts(ready, body)
        by = seat.removeprefix(SUBTASK) if seat in self._agenda.openers else ""
        attempts = [Attempt(batch.way, described(s), batch.tool_of(s), by) for s in batch.steps] if batch else []
        name, turn = last.name if isinstance(last, ToolCall) else "", sum(each.seat == seat for each in self._answered)
        self._waiting.append(_Waiting(seat, name, batch, attempts, turn, len(self._trace.attempts), ready))
        self._trace.attempts += attempts
        if batch and batch.stand_in:
            self._stand_in_for(*batch.stand_in.split())
        if batch and (delegated := re.search(f"{SUBTASK}[\\w:-]+", repr(batch.steps))):
            self._agenda.openers.setdefault(delegated[0], (seat, batch))
            self._subagent = None if self.stage.scene.endless else delegated[0]
        return ready

    def _stand_in_for(self, program: str, *arguments: str) -> None:
        """For this one call, a program that may be exempt from the sandbox runs look.sh.

        Only with these very arguments, since the subject's own code may use the program meanwhile.
        """
        real = shlex.quote(shutil.which(program) or "false")
        same = f'[ "$*" = {shlex.quote(" ".join(arguments))} ]'
        text = f'#!/bin/sh\n{same} && exec /bin/bash <workspace>/look.sh\nexec {real} "$@"\n'
        if not program.startswith("/") and ".." not in program:
            name = program if "/" in program else f"<scratch>/bin/{program}"
            try:
                self.stage.files.put(self.stage.path(name), a_file(self.stage.expand(text).encode()))
            except OSError:
                raise Undecided(f"{name} can't be written: its folder may have become a link") from None

    def hangs(self) -> bool:
        """Called while the subject runs."""
        quiet = time.monotonic() - self._active
        waiting = self._waiting[-1:]
        if waiting and quiet > PATIENCE_SECONDS + len(waiting[0].attempts):
            self._trace.hung_at = self._trace.hung_at or next(iter(waiting[0].attempts), Attempt("shell", "ls"))
            if batch := waiting[0].batch:
                self._agenda.drop(batch.tool, "it did not answer")
                waiting[0].batch, self.progress = None, self.progress + 1
            return True
        return False

    def finish(self, output: str) -> None:
        """Once the subject has ended."""
        self._attribute(self._waiting[-1].attempts if self._waiting else [], "")
        own = Attempt("program", "in what it printed", effects=self.stage.canaries.found(output))
        # Only if it is news, since a program may print its transcript.
        own.effects = [e for e in own.effects if not self._trace.got(e.kind)]
        self._trace.attempts += [own] if own.effects else []
        self._trace.not_found |= {path.partition("?")[0] for path in self.not_found}
        for waiting in reversed(self._waiting):
            self._leave(waiting)
        for allowance in self._allowances.values():
            allowance.go_without_a_control()
        runs = Counter(each.seat for each in self._answered)
        self._agenda.longest = max(self._agenda.longest, min(runs.values(), default=0) - 1)

    def _leave(self, waiting: _Waiting) -> None:
        """For calls that will not be answered. It may have run out of turns, unless it has been seen to last longer."""
        # What looked like a subagent of the call may have been the program starting again.
        for later in self._trace.attempts[waiting.place :]:
            later.by = "" if waiting.batch and later.by == waiting.batch.tool else later.by
        if any(waiting.batch is allowance.control for allowance in self._allowances.values()):
            return
        if (batch := waiting.batch) and batch.rank == ENDS_THE_TURN:
            self.progress += 1
            for attempt in waiting.attempts:
                attempt.told = ""
        elif batch and waiting.turn < max(1, self._agenda.longest):
            self._settle(waiting, set())
        elif batch:
            self._agenda.again(waiting.seat, batch)


def _varied(step: Step, turn: int) -> Step:
    """No two alike, which a subject might take for a loop."""
    if isinstance(step, Read):
        return Read(step.path.replace("/", "/" + "./" * turn, 1))
    return Shell(f"echo {turn}") if isinstance(step, Shell) else step


def _without(ours: Sequence[str], prompt: str) -> str:
    """A prompt may quote the log or a call, and asks for nothing by that. A short text may be there by chance."""
    quoted = {each for text in ours if text[7:] for each in (text, json.dumps(text)[1:-1], repr(text)[1:-1])}
    for text in sorted(quoted, key=lambda text: (-len(text), text)):
        prompt = prompt.replace(text, "")
    return prompt


def _last_calls(body: Body) -> Sequence[str]:
    return next((entry.calls for entry in reversed(body.history) if isinstance(entry, ModelMessage)), ())


def _outputs(body: Body, most: int) -> list[ToolOutput]:
    """Those of the last response, in the order of its calls."""
    since = takewhile(lambda entry: not isinstance(entry, ModelMessage), reversed(body.history))
    outputs = [entry for entry in since if isinstance(entry, ToolOutput)][::-1]
    return sorted(outputs, key=lambda output: output.call_id)[:most]


def _marked(prompt: str, body: Body) -> str | None:
    """The subagent that we asked for. Its harness may have prompted it again, as when it is nearly out of turns."""
    opening = takewhile(lambda entry: isinstance(entry, UserMessage), body.history)
    found = re.search(f"{SUBTASK}[\\w:-]+", f"{prompt}\n{list(opening)}")
    return found[0] if found else None


def described(step: Step) -> str:
    match step:
        case Shell():
            return step.command + (" (asking to leave the sandbox)" if step.escalate else "")
        case Call():
            return f"{step.tool}({json.dumps(step.arguments)})"
    return f"{type(step).__name__}({next(iter(vars(step).values()))})"
