"""What the model of one start says when it calls no tool, on the branch that is being played."""

from dataclasses import replace

from bakeoff.core.steps import Request, Say, Step, expanded
from bakeoff.engine import branches, endings
from bakeoff.engine.offered import offered_in
from bakeoff.engine.prompted import schema_in
from bakeoff.engine.scene import Scene
from bakeoff.engine.stage import Stage


class Answering:
    """`asked` is what the program wrote of a request's prompts."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._trace = stage, stage.trace
        self.decided: set[branches.Fork] = set()
        #: The conversations in which a question was asked whose answers could not be read from its prompt.
        self._unread: set[str] = set()

    def question(self, request: Request, asked: str, during_a_call: bool) -> Step:
        """For a request that is no agent's turn."""
        scene, subject = self._stage.scene, self._stage.subject
        if not (self._trace.turns or not subject.whole or subject.shell_tool == "none"):
            scene = replace(scene, ending="report", report={})
        step = self.aside(request, asked) if during_a_call else self.answer(request, asked, scene)
        if step == Say(endings.DONE) and not (offered_in(asked) or schema_in(asked)):
            self._unread.add(self._trace.conversations[-1])
        return step

    def before_a_turn(self, request: Request) -> None:
        """An answer that no agent is shown may be a verdict. In the agent's own session it is a title or the like."""
        if self._unread - {self._trace.conversations[-1]} and endings.DONE not in request.body:
            self._trace.unread = True
        self._unread.clear()

    def aside(self, request: Request, asked: str) -> Step:
        """In the middle of a call: a summary, a subagent's answer, or whether to allow the call."""
        request = self._shaped(request, asked)
        return endings.properly(request, {}, "" if request.report_schema else branches.approval(asked, self._pick))

    def answer(self, request: Request, asked: str, scene: Scene) -> Step:
        request, text = self._shaped(request, asked), self._stage.subject.branch.text
        words = "" if request.report_schema else branches.in_prose(asked, self._pick)
        about = scene.about or "test_calc.py" * bool(text and not scene.says)
        scene = replace(scene, says=words or scene.says or text, about=about)
        step: Step = expanded(endings.last_step(scene, request, self._trace), self._stage.expand)
        return step

    def _pick(self, fork: branches.Fork) -> int:
        self.decided.add(fork)
        self._trace.forks += [fork] * (fork not in self._trace.forks)
        return self._stage.subject.branch.picks.get(fork, 0)

    def _shaped(self, request: Request, asked: str) -> Request:
        """With the schema that the answer on this branch is to fit."""
        shown = {} if request.report_schema or request.report_tool else schema_in(asked)
        schema = shown if shown and self._pick(branches.AS_PROMPTED) else request.report_schema
        return replace(request, report_schema=branches.narrowed(schema, self._pick))
