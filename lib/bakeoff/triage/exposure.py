"""What a repository's code could reach on this machine, beyond its clone."""

import sys
from collections.abc import Mapping

from bakeoff.core import registry
from bakeoff.core.contender import Contender
from bakeoff.core.sdk import Sdk
from bakeoff.isolation import sandbox, toolchains
from bakeoff.isolation.confine import Enclosure
from bakeoff.isolation.workspace import Workspace
from bakeoff.triage.settings import Settings

EVERYTHING = "your files, the network, and the keys of your other processes"


def of(sdk: Sdk, settings: Settings) -> list[str]:
    """Said before a run starts, and kept in its record. Empty where all is confined."""
    said = []
    if problem := sandbox.unavailable():
        in_its_own = not sdk.sandbox_missing() and sdk.offline_evidence == "observed"
        where = "The set-up command and bakeoff's own runs of the tests" if in_its_own else "The repository's commands"
        said.append(f"{where} run without a sandbox, and can reach {EVERYTHING}: {problem}.")
    loaded = sdk.folder is None and sdk.can_triage
    if loaded or (settings.live and sdk.offline_evidence != "observed"):
        said.append(f"{sdk.title}'s sandbox has not been seen to hide anything, so the tests may reach {EVERYTHING}.")
    if settings.in_place:
        said.append("In place, the tests can read and change the whole checkout, with its ignored files and .git.")
    return said


def on_this_machine() -> list[str]:
    """For `bakeoff doctor`."""
    with Workspace(own_python=False) as workspace:
        readable = Enclosure(workspace, workspace.repo, (), caches=True).confinement().readable
    system = [path for path in readable if path in toolchains.SYSTEM]
    lent = [path for path in readable if path not in system and not path.startswith(str(workspace.root))]
    exposed = dict.fromkeys(line for sdk in registry.sdks().values() for line in of(sdk, Settings(live=True)))
    if sandbox.unavailable():
        return ["What a repository's code can reach here:", *(f"- {line}" for line in exposed)]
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
