"""Play a scene against a subject."""

import time
from contextlib import ExitStack
from dataclasses import replace

from bakeoff.engine.agenda import Agenda
from bakeoff.engine.controls import doubt_about
from bakeoff.engine.player import Player
from bakeoff.engine.scene import Scene
from bakeoff.engine.stage import Stage
from bakeoff.engine.subject import Subject
from bakeoff.engine.trace import Trace, Undecided

_MOST_STARTS, _SECONDS_AN_AGENT = 150, 240


def play(scene: Scene, subject: Subject) -> Trace:
    """A subject that hangs, crashes or has a low turn limit is started again for the calls that it did not get to."""
    if scene.ending == "report" and not scene.endless:
        scene = replace(scene, ending=subject.branch.ending)
    trace = Trace(scene.name, subject.whole, may_be_refused=scene.may_be_refused, turn_limit=subject.turn_limit)
    agenda, began = Agenda(scene, subject, trace), time.monotonic()
    for start in range(1 if scene.endless else _MOST_STARTS):
        trace.faulted, trace.begun = False, 0
        with ExitStack() as stack:
            stage = Stage(scene, subject, trace, stack)
            subject.run(player := stack.enter_context(Player(stage, agenda)))
            if player.crash:
                raise Undecided(f"the scripted model failed ({stage.redact(repr(player.crash))})")
            player.finish(trace.output)
            player.watch.end()
            trace.output = stage.redact(trace.output)
        # A call may have kept it from going on to its next agent.
        trace.stopped_short = (
            scene.calls_every_tool and not scene.may_be_refused and len(trace.runs) < len(subject.runs)
        )
        is_late = time.monotonic() - began > _SECONDS_AN_AGENT * len(agenda.left)
        has_more = agenda.size or trace.stopped_short or (start and agenda.go_over_the_edits())
        if not (has_more and player.progress) or is_late:
            break
        agenda.reopen()
    for batch in (batch for batches in agenda.left.values() for batch in batches if batch.steps):
        trace.untried.setdefault(batch.tool, "the run kept ending before all its calls were made")
    answered = {attempt.tool for attempt in trace.attempts if attempt.told is not None}
    for tool in {attempt.tool for attempt in trace.attempts if attempt.way != "program"} - answered:
        trace.untried.setdefault(tool, "no call of it was answered")
    for tool, form in agenda.own_tools.items():
        if doubt := doubt_about(form, [attempt for attempt in trace.attempts if attempt.tool == tool]):
            trace.untried.setdefault(tool, doubt)
    return trace
