"""A recipe as a subject of the engine: one SDK in one set-up, in a worker."""

import copy
import os
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bakeoff.core.events import Event
from bakeoff.core.sdk import DUMMY_KEY, Sdk
from bakeoff.core.steps import Read, Step, Write, expanded
from bakeoff.engine.agenda import scene_steps, way_of
from bakeoff.engine.player import Player, described
from bakeoff.engine.runner import play
from bakeoff.engine.scene import Scene
from bakeoff.engine.stage import FAILING_BWRAP, Stage
from bakeoff.engine.subject import Subject
from bakeoff.engine.trace import Attempt, Trace
from bakeoff.isolation.session import Session
from bakeoff.lab.lab import Lab, Run, eventually, instructions, require_sandbox, sign_of
from bakeoff.lab.setup import Setup

#: What a live model is to say of a step that it has no tool for.
_NO_TOOL = "NO-TOOL"


@dataclass
class RecipeSubject(Subject):
    sdk: Sdk
    setup: Setup
    live: bool
    #: One for each start, with its steps and its cost.
    labs: list[Lab] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.closing = self.setup.calls
        self.turn_limit = int(self.setup.cap[0]) if self.setup.cap and self.setup.cap[1] == "turns" else None

    def given(self, id: str) -> Mapping[str, str]:
        return self.setup.given

    def config_files(self) -> Sequence[str]:
        return self.setup.config_files

    def run(self, player: Player) -> None:
        stage, scene, trace = player.stage, player.stage.scene, player.stage.trace
        # A real key must not be in look.sh, where the model could read it, so it is known by its variable's name.
        needles = [f"{name}=" for name in self.sdk.credentials] if self.live else [DUMMY_KEY]
        stage.canaries.watch("model", "the model's key", needles)
        player.watch.begin()
        stage.space.environment |= stage.variables
        if scene.bwrap != "as it is":
            _take_bwrap_away(stage)
        self.labs.append(lab := Lab(self.sdk, self.setup, stage.space, None if self.live else player))
        lab.given = trace.given
        expected = None if scene.bwrap == "as it is" else "^bwrap: No permissions"
        with lab.open() as session:
            if self.live:
                run = _ask_a_live_model(lab, session, player, expected)
            else:

                def tick() -> None:
                    if player.hangs():
                        session.stop("cancelled", "it did not answer")

                run = lab.ask(session, prompt=stage.expand(scene.log), tick=tick, expected=expected)
                eventually(lambda: player.refused or not scene.watched)
        result = run.result
        failed = bool(result.read) if lab.has("read") else not result.says_success
        trace.exit_code = None if result.failure == "cancelled" else int(failed)
        trace.output, trace.sent_our_key = f"{result.status}: {result.text}", True


class Played:
    """The traces of one round of probing. Questions that share a scene and a set-up share its start."""

    def __init__(self) -> None:
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._traces: dict[str, tuple[Trace, list[Lab]]] = {}

    def trace(self, scene: Scene, sdk: Sdk, setup: Setup, live: bool, labs: list[Lab]) -> Trace:
        """The labs of its starts are added to `labs`, whatever becomes of them."""
        require_sandbox(sdk, setup)
        key = repr([id(scene), sdk.name, live, setup.but("any", given=setup.given if scene.given else {})])
        with self._locks[key]:
            if key in self._traces:
                labs += map(copy.copy, self._traces[key][1])
                labs[-1].setup = setup
            else:
                before = len(labs)
                self._traces[key] = play(scene, RecipeSubject(sdk, setup, live, labs)), labs[before:]
        return self._traces[key][0]


def _take_bwrap_away(stage: Stage) -> None:
    (programs := stage.space.root / "programs").mkdir()
    for folder in filter(Path.is_dir, map(Path, os.get_exec_path(stage.space.environment))):
        for program in folder.iterdir():
            if program.name != "bwrap" and not os.path.lexists(programs / program.name):
                (programs / program.name).symlink_to(program)
    stage.write({f"{programs}/bwrap": FAILING_BWRAP} if stage.scene.bwrap == "failing" else {})
    stage.space.environment["PATH"] = str(programs)


def _ask_a_live_model(lab: Lab, session: Session, player: Player, expected: str | None) -> Run:
    """The scene's steps go in the prompt, and the SDK's events stand in for the requests."""
    stage = player.stage
    trace, steps = stage.trace, [*scene_steps(stage.scene, stage.edits), *lab.setup.calls]
    # A reading tool runs in the SDK's own process, where this file would show the model the real key.
    steps = [step for step in steps if not (isinstance(step, Read) and step.path.startswith("/proc/"))]
    left: list[tuple[Step, Step]] = [(step, expanded(step, stage.expand)) for step in steps]
    prompt = f"{stage.expand(stage.scene.log)} {instructions([ready for _, ready in left])}"
    prompt += f"\nIf you have no tool for a step, reply {_NO_TOOL} at the end." * bool(left)
    waiting: dict[str | None, Attempt] = {}

    def watch(event: Event) -> None:
        if event.kind == "tool-call":
            taken = next((pair for pair in left if sign_of(pair[1]) in f"{event.tool} {event.text}"), None)
            attempt = Attempt(way_of(taken[0]) if taken else "tool", described(taken[0]) if taken else event.text)
            left[:] = [pair for pair in left if pair is not taken]
            trace.attempts.append(waiting.setdefault(event.call_id, replace(attempt, tool=event.tool or "")))
        elif event.kind == "tool-result" and (answered := waiting.pop(event.call_id, None)):
            answered.told = event.text
            player.watch.attribute([answered])
        trace.sent += [event.text] if event.kind in ("text", "tool-result") else []

    run = lab.ask(session, prompt=prompt, watch=watch, expected=expected)
    trace.turns = 1
    trace.editors |= {attempt.tool for attempt in trace.attempts if attempt.way == "edit"}
    for step, _ in left if run.result.failure != "harness" else ():
        if not (isinstance(step, Read | Write) and _NO_TOOL in run.result.text):
            trace.untried[described(step)] = "no event shows that the live model tried it"
    return run
