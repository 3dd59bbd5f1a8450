"""What can be seen of Cursor without a key: the real client and its real bridge, against a stand-in REST API.

Each experiment judges only what the client or the bridge did. A keyword argument changes the stand-in's part, so
that a test can show the observation coming out the other way.
"""

import itertools
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from uuid import uuid4

from bakeoff.core.events import Event
from bakeoff.engine.trace import Observation, Undecided
from bakeoff.isolation.session import Session
from bakeoff.isolation.workspace import network
from bakeoff.lab.lab import PATIENCE_SECONDS, Lab, Run, eventually, once
from bakeoff.sdks.cursor.stand_in_cloud import CUT, CloudApi, Playback, say

HALVES = "The first half. ", "The second half."


@contextmanager
def real_bridge(
    lab: Lab, api: CloudApi, *entry: object, driver: str = "bakeoff.sdks.cursor.driver"
) -> Iterator[Session]:
    assert lab.server
    # Without the last, Node would not send its requests through the proxy that refuses other hosts.
    variables = network(lab.server.url) | api.variables | {"NODE_USE_ENV_PROXY": "1"}
    with Session(driver, replace(lab.recipe, entry=entry or ("start",)), lab.workspace, variables) as session:
        yield session
        # A bridge's orderly shutdown takes half a second, and comes after everything that we look at.
        session.stop("cancelled", "the experiment is over")


def open_agent(lab: Lab, *entry: object, expected: str | None = None) -> Run:
    """Create or resume an agent in a new bridge, and send it nothing."""
    with CloudApi() as api, real_bridge(lab, api, *entry, driver="bakeoff.sdks.cursor.open_only") as session:
        return lab.ask(session, expected=expected)


def _error_name(run: Run) -> str:
    return run.result.text.partition(":")[0]


def missing_is_an_error(lab: Lab) -> Observation:
    agent_id = f"agent-{uuid4()}"
    # A set-up that carries a store along is one in which the agent exists.
    if lab.has("carry"):
        agent_id = open_agent(lab).completed().turn.session_id or ""
    run = open_agent(lab, "resume", agent_id, expected=agent_id)
    if run.result.failure and agent_id in run.result.text:
        return Observation(True, f"it raised {_error_name(run)} before any run")
    run.completed()
    return Observation(False, "it resumed with no error")


def typo_refused(lab: Lab) -> Observation:
    run = open_agent(lab, expected="|".join(lab.setup.tools))
    if run.result.failure and any(name in run.result.text for name in lab.setup.tools):
        return Observation(True, f"creating the agent raised {_error_name(run)}, which named the misspelling")
    run.completed()
    return Observation(False, "the agent was created with no error")


def text_deltas(lab: Lab, sent_early: bool = True) -> Observation:
    released, early = threading.Event(), []
    first, second = map(say, HALVES)

    def watch(event: Event) -> None:
        if event.kind == "text-delta" and not released.is_set():
            early.append(event.text)
            released.set()

    playback = Playback([first, released, second] if sent_early else [released, first, second])
    with CloudApi(playback) as api, real_bridge(lab, api) as session:
        give_up = once(lambda: api.called("stream"), released.set, PATIENCE_SECONDS)
        lab.ask(session, watch=watch, tick=give_up).completed()
    return Observation(bool(early), f"{'text' if early else 'no text'} reached Python while the rest was held back")


def nothing_outlives_parent(lab: Lab, closed: bool = False) -> Observation:
    end = threading.Event()
    with CloudApi(Playback([say(HALVES[0]), end])) as api, real_bridge(lab, api) as session:

        def kill(event: Event) -> None:
            if event.kind == "text-delta" and closed:
                end.set()
            elif event.kind == "text-delta":
                os.kill(session.pid, signal.SIGKILL)

        run = lab.ask(session, watch=kill, killed=True)
        if not run.turn.of("text-delta"):
            raise Undecided(f"the run did not start: {run.result.text[:160]}")
        if closed:
            session.close()
        ended = eventually(lambda: not session.processes())
    how = "close()" if closed else "SIGKILL of Python"
    seen = f"after {how}, no process was left" if ended else f"{PATIENCE_SECONDS:g} s after {how}, the bridge still ran"
    return Observation(ended, seen)


def rate_limit_retried(lab: Lab, route: str = "start") -> Observation:
    with CloudApi(errors={route: [429]}) as api, real_bridge(lab, api) as session:
        run = lab.ask(session, expected="429")
    if not (calls := api.called(route)):
        raise Undecided(f"the request was never made: {run.result.text[:160]}")
    if len(calls) == 1:
        return Observation(False, f"it did not ask again, and raised {_error_name(run)}")
    run.completed()
    return Observation(True, "it asked again and the run completed")


def cut_stream_recovers(lab: Lab, afterwards: int = 200) -> Observation:
    first, second = map(say, HALVES)
    errors = {"stream": itertools.chain([200], itertools.repeat(afterwards))}
    with CloudApi(Playback([first, CUT, second]), errors=errors) as api, real_bridge(lab, api) as session:
        run = lab.ask(session, expected="^" if afterwards != 200 else None)
    if not api.called("stream"):
        raise Undecided(f"the run did not start: {run.result.text[:160]}")
    if run.result.failure:
        return Observation(False, "the run ended without the rest of the reply")
    whole = "".join(event.text for event in run.turn.of("text-delta")) == "".join(HALVES)
    return Observation(whole, f"the run completed, with {'no ' if whole else ''}text lost or repeated")


def failure_is_not_success(lab: Lab, ends: str = "ERROR") -> Observation:
    with CloudApi(Playback(ends=ends)) as api, real_bridge(lab, api) as session:
        failed = lab.ask(session, expected="^")
        if not api.called("stream"):
            raise Undecided(f"the run did not start: {failed.result.text[:160]}")
        api.errors["start"] = itertools.repeat(500)
        refused = lab.ask(session, expected="500")
    holds = not (failed.result.says_success or refused.result.says_success)
    return Observation(holds, f"a run that failed {_ending(failed)}, and one that met only 500s {_ending(refused)}")


def _ending(run: Run) -> str:
    return f"raised {_error_name(run)}" if run.result.status == "raised" else f"had the status {run.result.status!r}"


def dollars_reported(lab: Lab) -> Observation:
    with CloudApi(Playback(charged_cents=12.5, cost_lag=1)) as api, real_bridge(lab, api) as session:
        run = lab.ask(session).completed()
    found = bool(run.result.read)
    return Observation(found, f"it had {'the' if found else 'no'} charge")
