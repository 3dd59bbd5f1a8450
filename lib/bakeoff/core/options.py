"""The options of a run, as a notebook or the command line gives them: declared here alone, and not yet checked."""

from dataclasses import dataclass, field
from typing import Any

from bakeoff.core.keywords import checked

MAX_TURNS, MAX_USD, SECONDS = 30, 2.0, 600.0


def _option(metavar: str, help: str, default: object = None) -> Any:
    said = help if default is None else f"{help} (default: {default:g})"
    return field(default=default, metadata={"metavar": metavar, "help": said})


def _repeated(metavar: str, help: str) -> Any:
    return field(default=None, metadata={"metavar": metavar, "help": f"{help}; may be repeated", "action": "append"})


def _switch(help: str, default: bool = False) -> Any:
    """One that is on by default has the flag --no-NAME."""
    return field(default=default, metadata={"help": help, "action": "store_false" if default else "store_true"})


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    model: Any = _option("ID", "for one SDK; the same as SDK:MODEL")
    audit: Any = _option("SDK", "have another SDK check each report; `other` picks one")
    timeout: Any = _option("SECONDS", "for each run", SECONDS)
    max_turns: Any = _option("N", "for each run", MAX_TURNS)
    max_usd: Any = _option("X", "for each run; with no price, a cap in tokens", MAX_USD)
    env: Any = _repeated("NAME", "pass this variable on to the run")
    prices: Any = _option("FILE", "JSON: your own dollars per million tokens, by model")
    verify: Any = _switch("do not check the verdict by running the tests", default=True)
    no_sandbox: Any = _switch("run the repository's code even if no sandbox can confine it")
    prompt: Any = _option("FILE", "your own instructions, in place of ours")
    task: Any = _option("NAME", "triage, fix, or a task from a file given with --load (default: triage)")
    allow_path: Any = _repeated("GLOB", "a path that a fix may change although it steers CI, git or an agent")
    allowed_host: Any = _repeated("HOST", "open this host, by HTTPS, to your program and to the set-up after a patch")


@checked
@dataclass(frozen=True, kw_only=True)
class TriageOptions(RunOptions):
    repo: Any = _option("DIR", "a git repository; it is cloned, and left as it is")
    log: Any = _option("FILE", "the failed run's log")
    test_command: Any = _option("CMD", "what CI ran")
    commit: Any = _option("COMMIT", "the commit that failed (default: the one that the log checked out, else HEAD)")
    setup_command: Any = _option("CMD", "prepares the clone, e.g. installs dependencies")
    in_place: Any = _switch("give the tests your uncommitted changes and built files too")
    fix: Any = _switch("for a regression or test bug, try a fix and write a patch")


@checked
@dataclass(frozen=True, kw_only=True)
class SweepOptions(RunOptions):
    repeats: Any = _option("N", "runs of each case by each contender", 1)
    budget_usd: Any = _option("X", "a cap on the whole sweep; required with --live")
    jobs: Any = _option("N", "runs at a time (default: one a core, up to 8)")
    scheduler: Any = _option("ADDRESS", "run on a Dask cluster")
    retry_failed: Any = _switch("redo the runs and audits that failed through no fault of the agent's")
    junit: Any = _option("FILE", "also write the results as JUnit XML")
    spread: Any = _switch("offline, give each golden case to one contender, and not to all")
    home: Any = _option("DIR", "settings files to copy to your program's home")
    finish_with: Any = _option("CMD", "offline, a command with which the model has to end your program's turn")
