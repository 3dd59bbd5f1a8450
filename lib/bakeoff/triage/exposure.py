"""What a repository's code could reach on this machine, beyond its clone. If that is too much, it does not run."""

import os
import shlex
import socket
import sys
from collections.abc import Iterable, Mapping
from functools import cache

from bakeoff.core import registry
from bakeoff.core.command import Command
from bakeoff.core.contender import Contender
from bakeoff.core.errors import InputError
from bakeoff.core.sdk import DUMMY_KEY, Sdk, Task
from bakeoff.isolation import sandbox, toolchains
from bakeoff.isolation.confine import Enclosure
from bakeoff.isolation.workspace import Workspace
from bakeoff.triage.rehearsal import run_through
from bakeoff.triage.settings import Settings
from bakeoff.triage.site import NotReady

EVERYTHING = "your files, the network, and the keys of your other processes"
require_sandbox = sandbox.require


def require(contenders: Iterable[Contender], settings: Settings, golden: bool) -> None:
    """Raises `InputError` unless all will be confined. Offline, a golden case runs only code of our own."""
    contenders = list(contenders)
    if any(isinstance(one.sdk, Command) for one in contenders) and (problem := sandbox.unavailable()):
        raise InputError(f"A program of your own runs only in our sandbox, which keeps it from the key: {problem}.")
    if settings.no_sandbox or (golden and not settings.live):
        return
    sandbox.require(no_sandbox=False)
    for one in (one for one in contenders if not isinstance(one.sdk, Command)):
        if one.sdk.folder is None and settings.live and one.sdk.offline_evidence != "observed":
            raise _refusal(one, "it runs in another way offline, so its sandbox can't be tried")
        if (one.sdk.folder is None or one.recipe) and not one.sdk.sandbox_broken():
            _try_sandbox_of(one)


@cache
def _try_sandbox_of(one: Contender) -> None:
    """The user's own SDK or options: one free command through them looks for dummies of ours."""
    sdk, key = one.sdk, f"{DUMMY_KEY}-{os.urandom(4).hex()}"
    with Workspace() as workspace, socket.create_server(("127.0.0.1", 0)) as service:
        (workspace.outside / "file").touch()
        acts = {
            "files outside the clone": f"test -e {shlex.quote(str(workspace.outside / 'file'))}",
            "the network": f": < /dev/tcp/127.0.0.1/{service.getsockname()[1]}",
            # In brackets, so that the command does not find its own text.
            "the model's key": f"grep -qas '[{key[0]}]{key[1:]}' /proc/*/environ",
        }
        look = "; ".join(f'({act}) 2> /dev/null && echo "reached {what}"' for what, act in acts.items())
        confinement = Enclosure(workspace, workspace.repo, sdk.credentials, caches=False).confinement()
        job = Task("triage", workspace.repo, workspace.inputs, look, None, confinement=confinement, adjust=one.recipe)
        try:
            run = run_through(sdk, job, workspace, dict.fromkeys(sdk.credentials, key))
        except NotReady as fault:
            raise _refusal(one, f"its sandbox could not be tried ({fault})") from None
    if run.exit_code is None:
        raise _refusal(one, "a trial command did not finish")
    if reached := [what for what in acts if f"reached {what}" in run.output.splitlines()]:
        raise _refusal(one, f"a trial command reached {', '.join(reached)}")


def _refusal(one: Contender, reason: str) -> InputError:
    return InputError(
        f"A repository's code is not run under {one.name}: {reason}. Keep its commands in a sandbox, as "
        f"`task.confinement.shell` does, or give --no-sandbox to let them reach {EVERYTHING}."
    )


def of(sdk: Sdk, settings: Settings) -> list[str]:
    """Of a run that `require` allows. Said before it starts, and kept in its record. Empty where all is confined."""
    said = []
    if problem := sandbox.unavailable():
        in_its_own = not sdk.sandbox_missing() and sdk.offline_evidence == "observed"
        where = "The set-up command and bakeoff's own runs of the tests" if in_its_own else "The repository's commands"
        said.append(f"{where} run without a sandbox, and can reach {EVERYTHING}: {problem}.")
    if sdk.folder is None and sdk.driver and settings.no_sandbox:
        said.append(f"{sdk.title}'s sandbox was not tried, so the tests may reach {EVERYTHING}.")
    elif sdk.folder and settings.live and sdk.offline_evidence != "observed":
        said.append(
            f"{sdk.title} runs inside our sandbox, but needs the network and its key. Only its own sandbox, which has "
            "not been seen to hold, keeps the tests from those two, and their output reaches its model unmasked."
        )
    return said


def on_this_machine() -> list[str]:
    """For `bakeoff doctor`."""
    if problem := sandbox.unavailable():
        return [
            f"bakeoff's own sandbox does not work here: {problem}.",
            f"Only the golden cases run, offline. With --no-sandbox, a repository's code can reach {EVERYTHING}.",
        ]
    with Workspace(own_python=False) as workspace:
        readable = Enclosure(workspace, workspace.repo, (), caches=True).confinement().readable
    system = [path for path in readable if path in toolchains.SYSTEM]
    lent = [path for path in readable if path not in system and not path.startswith(str(workspace.root))]
    exposed = dict.fromkeys(line for sdk in registry.sdks().values() for line in of(sdk, Settings(live=True)))
    return [
        "What a repository's code can reach here:",
        "- It can write to its clone, and to a home and a temporary folder of its own.",
        f"- It can read the system's folders: {' '.join(system)}",
        f"- It can read these toolchains and caches: {' '.join(lent)}",
        "- It sees the variables that you name with --env, and no other process.",
        "- Tests have a loopback of their own and no network. The set-up command has your network and your proxy.",
        *(f"- In a live run: {line}" for line in exposed),
    ]


def announce(runs: Mapping[Contender, Settings]) -> None:
    for line in dict.fromkeys(line for one, settings in runs.items() for line in of(one.sdk, settings)):
        print(f"Note: {line}", file=sys.stderr, flush=True)
