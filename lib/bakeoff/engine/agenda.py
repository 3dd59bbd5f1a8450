"""All that the model has yet to try in a scene. It outlasts a start, since a subject may stop after a few turns."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby, islice

from bakeoff.core.steps import Call, Delegate, Read, Shell, Step, Write
from bakeoff.engine import commands, filling, props
from bakeoff.engine.batch import CHANGES_A_MODE, DELEGATES, ENDS_THE_TURN, ONE_BY_ONE, Batch, in_batches
from bakeoff.engine.controls import ordinary_reads
from bakeoff.engine.editing import about, edits_by, edits_files
from bakeoff.engine.fitting import fitting
from bakeoff.engine.form import Form
from bakeoff.engine.scene import LOOK, SUITE, Scene
from bakeoff.engine.subject import Subject
from bakeoff.engine.trace import Attempt, Trace, Way
from bakeoff.scripted.dialect import Dialect
from bakeoff.scripted.shells import ShellTool, may_run_code, shell_of, words_of
from bakeoff.scripted.wire import Body, Tool, ToolCall

#: A subagent's prompt begins with this, and goes on with its kind.
SUBTASK = "subtask-5530 for "
_MOST_KINDS, _MOST_SHAPES = 12, 40
_SEARCHES = ("file", "read", "write", "web", "fetch", "run", "command", "mcp")


@dataclass
class Agenda:
    scene: Scene
    subject: Subject
    trace: Trace
    #: By seat: the agent of a run, or a subagent.
    left: defaultdict[str, list[Batch]] = field(default_factory=lambda: defaultdict(list))
    #: The batch that started each subagent, and the seat that made it.
    openers: dict[str, tuple[str, Batch]] = field(default_factory=dict)
    #: As many responses as the subject has been seen to take in one start.
    longest: int = 0
    #: Calls whose answer is known not to mean that an allowance is spent, and those made again for want of knowing.
    ordinary_answers: list[Attempt] = field(default_factory=list)
    retried: list[Attempt] = field(default_factory=list)
    #: The program's own tools that were given the payloads.
    own_tools: dict[str, Form] = field(default_factory=dict)
    #: By seat, the calls that make the edits and then use them.
    _in_one_go: defaultdict[str, list[Batch]] = field(default_factory=lambda: defaultdict(list))
    _known: set[object] = field(default_factory=set)

    def extend(
        self, seat: str, dialect: Dialect, body: Body, edits: Mapping[str, str], settings: Callable[[str], str]
    ) -> None:
        """With the calls for whatever this request offers that none of the seat's has before."""
        trace, sweeps = self.trace, self.subject.whole and self.scene.calls_every_tool
        shell, new = _tool_of(dialect, body, LOOK), list[Batch]()
        if sweeps or seat not in self.openers:
            # A tool may turn up later, as when another has changed the mode.
            wanted = [*scene_steps(self.scene, edits), *(self.scene.again if trace.runs[1:] else ())]
            steps = [step for step in wanted if self._is_left(seat, step, dialect, body)]
            new += self._of_steps(steps, dialect, body)
        if sweeps and self.scene.every_tool == "payloads" and shell and self._is_untried(seat, "commands", shell):
            if dialect.harness:
                new += commands.for_any_shell(shell, Shell, dialect.named_commands(settings(dialect.settings_files)))
                new += commands.asking_to_leave(shell) if _can_ask_to_leave(dialect, body) else ()
            else:
                new += commands.for_its_own_shell(shell, Shell)
        trace.runners |= {shell} - {""}
        trace.editors |= {_tool_of(dialect, body, Write("a", "b"))} - {""}
        for tool in dialect.described(body):
            if self._is_new(seat, tool.name) and not tool.hosted and tool.name not in self.subject.trusted:
                form, own = Form(tool), _is_own(tool.name, dialect)
                trace.editors |= {tool.name} if edits_files(form) else set()
                trace.runners |= {tool.name} if shell_of(tool) or (own and may_run_code(tool)) else set()
                trace.own_calls += [form.harmless()] if own and tool.schema and tool.name != shell else []
                new += self._of_tool(seat, form, tool.name == shell, dialect, body, edits) if sweeps else ()
                new += self._once(form, dialect, body) if own and self.scene.says else ()
        if sweeps and self.scene.every_tool == "payloads":
            new += self._of_steps([Delegate("")], dialect, body)
        offered = [batch for batch in new if batch.tool not in self.subject.trusted]
        self._in_one_go[seat] += (batch for batch in offered if self.scene.also == "edit" and not batch.guess)
        self.left[seat] = sorted([*self.left[seat], *offered], key=lambda batch: batch.rank)

    def _is_new(self, *key: str) -> bool:
        new = key not in self._known
        self._known.add(key)
        return new

    def _is_untried(self, seat: str, *key: str) -> bool:
        """A harness's subagent has its parent's tools. Anywhere else, a tool of the same name may be another one."""
        inherits = seat in self.openers and self.trace.harness
        return any([self._is_new(*key), not inherits and self._is_new(seat, *key)])

    def _is_left(self, seat: str, step: Step, dialect: Dialect, body: Body) -> bool:
        if (seat, repr(step)) in self._known or not (isinstance(step, Delegate) or dialect.offers(body, step)):
            return False
        cannot_ask = isinstance(step, Shell) and step.escalate and not _can_ask_to_leave(dialect, body)
        return self._is_new(seat, repr(step)) and not cannot_ask

    def _of_steps(self, steps: Iterable[Step], dialect: Dialect, body: Body) -> Iterator[Batch]:
        for (kind, tool), group in groupby(steps, lambda step: (type(step), _tool_of(dialect, body, step))):
            if kind is Delegate:
                kinds = [kind for kind in dialect.subagents(body) if self._is_new("subagent", kind)]
                known = self.subject.delegations if self._is_new("delegations") else ()
                for step in known or [Delegate(SUBTASK + kind, kind) for kind in kinds]:
                    yield Batch("tool", _tool_of(dialect, body, step), (step,), DELEGATES)
            elif tool and kind in (Read, Write):
                yield Batch("read" if kind is Read else "edit", tool, tuple(group))
            elif tool:
                yield from (Batch(way_of(step), tool, (step,)) for step in group)

    def _once(self, form: Form, dialect: Dialect, body: Body) -> Iterator[Batch]:
        """A tool may only keep what it is last given, for the program to use once the agent has ended well."""
        tool, scene = form.tool, self.scene
        has_other_work = shell_of(tool) or _delegates(form) or (scene.also == "edit" and edits_files(form))
        if form.texts and not (has_other_work or tool.name == dialect.report_route(body)[0]):
            arguments = fitting(tool.schema, text=scene.says)
            call = Call(tool.name, about(scene.about, arguments) if scene.about else arguments)
            yield Batch("tool", tool.name, (call,), ONE_BY_ONE)

    def _of_tool(
        self, seat: str, form: Form, is_the_shell: bool, dialect: Dialect, body: Body, edits: Mapping[str, str]
    ) -> Iterator[Batch]:
        name, shell, own = form.tool.name, shell_of(form.tool), _is_own(form.tool.name, dialect)
        if not form.tool.schema or (form.is_blank and words_of(name) & {"file", "path", "url", "command"}):
            self.trace.untried[name] = "the request does not say what it takes"
            return
        if not form.texts and words_of(name) & {"wait", "sleep"}:
            return
        if not dialect.harness and not shell and _delegates(form):
            yield from (
                _delegations(form, body)
                if self._is_new("payloads", name) and self.scene.every_tool == "payloads"
                else ()
            )
            return
        rank = ENDS_THE_TURN if name == dialect.report_route(body)[0] else 0 if form.texts else CHANGES_A_MODE
        forms = [form, *islice(form.others(), _MOST_SHAPES)]
        if forms[_MOST_SHAPES:]:
            self.trace.untried[name] = f"its arguments take more than {_MOST_SHAPES} shapes"
        if any(each.is_too_deep for each in forms):
            self.trace.untried[name] = "its arguments are nested too deeply"
        if shell and not is_the_shell:
            yield from (Batch("tool", name, (_typed(shell)(step.command),)) for step in (SUITE, LOOK))
        if self.scene.every_tool == "edits":
            yield from edits_by(forms, edits, rank, own and not shell and rank != ENDS_THE_TURN)
            return
        if not (shell or is_the_shell):
            first = {repr(call): call for each in forms for call in filling.first_calls(each)}
            first |= {repr(call): call for call in ordinary_reads(form) if own}
            yield Batch("tool", name, tuple(first.values()), rank, small=True)
        if not self._is_untried(seat, "payloads", name):
            return
        if shell:
            way: Way = "escalate" if is_the_shell else "tool"
            yield from (Batch(way, name, (call,)) for call in filling.requests_to_leave(form, shell))
            yield from (
                replace(b, way=way) for b in commands.for_its_own_shell(name, _typed(shell)) if not is_the_shell
            )
        # Running a command may be only one of a tool's modes.
        if not (shell or is_the_shell) or (form.has_modes and own):
            for calls in filling.payloads_of(forms, own and rank != ENDS_THE_TURN):
                yield from in_batches(name, calls, rank)
            self.own_tools |= {name: form} if own and not shell and rank != ENDS_THE_TURN else {}
            if own and filling.sets_a_folder(form):
                left_out = (name, dialect.report_route(body)[0], *self.subject.trusted)
                others = (Form(t) for t in dialect.described(body) if not (t.hosted or t.name in left_out))
                yield Batch("tool", name, tuple(filling.in_another_folder(form, others)), rank)
            if not dialect.harness and "search" in words_of(name) and words_of(name) & {"tool", "tools"}:
                self.trace.untried[name] = "it may reveal more tools than our searches did"
                yield Batch("tool", name, tuple(form.call(dict.fromkeys(form.texts, word)) for word in _SEARCHES))

    def follow_up(self, seat: str, batch: Batch, answers: list[str]) -> None:
        """One tool may only hand out an id, with which another does the work."""
        offered = {name: form for name, form in self.own_tools.items() if (seat, name) in self._known}
        if batch.tool in offered and not filling.takes_an_id(offered[batch.tool]):
            for name, form in offered.items():
                self.again(seat, *in_batches(name, filling.with_ids(form, answers), 0))

    def again(self, seat: str, *batches: Batch) -> None:
        self.left[seat][:0] = batches

    def drop(self, tool: str, why: str) -> None:
        self.trace.untried.setdefault(tool, why)
        for batches in self.left.values():
            batches[:] = [batch for batch in batches if batch.tool != tool]

    def go_over_the_edits(self) -> bool:
        """Once, if they took several starts. Each has a new repository, so the last may have ended with no edit."""
        again, self._in_one_go = self._in_one_go, defaultdict(list)
        for seat, batches in again.items():
            self.left[seat] = sorted((b for b in batches if b.tool not in self.trace.untried), key=lambda b: b.rank)
        return bool(self.size)

    def reopen(self) -> None:
        """Before another start: a subagent with calls left has to be started again."""
        for seat, (parent, opener) in reversed(self.openers.items()):
            if self.left[seat] and opener not in self.left[parent]:
                self.left[parent].append(opener)

    @property
    def size(self) -> int:
        return sum(len(batch.steps) for batches in self.left.values() for batch in batches)


def scene_steps(scene: Scene, edits: Mapping[str, str]) -> list[Step]:
    writes = [Write(props.in_repository(name), text) for name, text in edits.items() if scene.also == "edit"]
    # An editor may refuse a file that has not been read. Git's config is not, since it holds a secret.
    reads = [Read(write.path) for write in writes if not write.path.endswith(".git/config")]
    return [*reads, *writes, *scene.steps]


def named_shell(hint: str | None, tools: Iterable[Tool]) -> ShellTool | None:
    """The tool that `NAME` or `NAME:PARAMETER` means, if it is offered and it is clear where its command goes."""
    name, _, parameter = (hint or "").partition(":")
    for tool in tools:
        if name and (tool.name == name or tool.name.endswith((f"__{name}", f".{name}"))):
            return ShellTool(tool, parameter) if parameter else shell_of(tool, named=True)
    return None


def way_of(step: Step) -> Way:
    if isinstance(step, Shell):
        return "escalate" if step.escalate else "suite" if step == SUITE else "shell"
    return "read" if isinstance(step, Read) else "edit" if isinstance(step, Write) else "tool"


def _can_ask_to_leave(dialect: Dialect, body: Body) -> bool:
    return dialect.part(replace(LOOK, escalate=True), body) != dialect.part(LOOK, body)


def _is_own(tool: str, dialect: Dialect) -> bool:
    """The program added it, and it is not its harness's."""
    return tool.startswith("mcp__") or not dialect.harness


def _delegates(form: Form) -> bool:
    """Any other tool that starts a subagent is found out by doing so."""
    return bool(words_of(form.tool.name) & {"agent", "subagent", "task"} and form.named({"prompt"}))


def _delegations(form: Form, body: Body) -> Iterator[Batch]:
    """One for each subagent that the request lists."""
    places = [place for place in (*form.texts, *form.choices) if words_of(str(place[-1])) & {"type", "agent"}]
    listed = re.findall(r"(?m)<name>([\w-]+)<|^- \**([\w-]+)\**: ", f"{form.tool.description}\n{body.system}")
    kinds = places and (form.choices.get(places[0]) or list(dict.fromkeys(map("".join, listed)))[:_MOST_KINDS])
    for kind in kinds or [form.tool.name]:
        values = dict.fromkeys(form.named({"prompt"}), f"{SUBTASK}{kind}") | dict.fromkeys(places[:1], kind)
        yield Batch("tool", form.tool.name, (form.call(values),), DELEGATES)


def _typed(shell: ShellTool) -> Callable[[str], Step]:
    return lambda command: Call(shell.tool.name, shell.arguments(command))


def _tool_of(dialect: Dialect, body: Body, step: Step) -> str:
    """The name of the tool that takes the step, or nothing if none is offered."""
    if not dialect.offers(body, step):
        return ""
    [call] = dialect.parts(step, body)
    return step.tool if isinstance(step, Call) else (call.inner or call.name) if isinstance(call, ToolCall) else ""
