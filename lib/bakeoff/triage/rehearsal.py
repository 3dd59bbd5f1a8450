"""Run the tests once, free, where the agent will. A model would blame CI for a fault in our clone or sandbox."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from bakeoff.core.command import Command
from bakeoff.core.sdk import Sdk, Task
from bakeoff.core.steps import Script, Shell
from bakeoff.isolation.sandbox import START_ERROR
from bakeoff.isolation.session import Session
from bakeoff.isolation.toolchains import READABLE
from bakeoff.isolation.workspace import Workspace
from bakeoff.logs import reading
from bakeoff.scripted.server import ScriptedServer
from bakeoff.triage.site import NotReady, Site
from bakeoff.triage.suite import SuiteRun, failed_in, with_pipefail

NO_NETWORK = (
    r"Temporary failure in name resolution|Name or service not known|\b(?:EAI_AGAIN|ENOTFOUND|ENETUNREACH)\b|"
    r"[Nn]etwork is unreachable|Could not resolve host|dns error"
)
_INSTALL = "install it in your checkout, or in the clone with --setup-command"
#: What an output may say, what that means, and the cure.
_SYMPTOMS = [
    (re.compile(pattern, re.MULTILINE), meaning, cure)
    for pattern, meaning, cure in (
        (START_ERROR.pattern, "the sandbox cannot start", "run `bakeoff doctor`"),
        (
            r"(?<=: )[\w.+/-]+: (?:command )?not found$|^make(?:\[\d+\])?: \S+: No such file or directory|"
            r"(?<=: )\S+: (?:No such file or directory|cannot execute: .*)$(?![\s\S]{300})|Failed to spawn: \S+|"
            r"(?<=[\dn]: )No module named [\w.]+$|No rule to make target \S+|Missing script: \S+",
            "the test runner is missing",
            f"fix the test command, or {_INSTALL}",
        ),
        (
            r"(?<=Error: )No module named '[\w.]+'|Cannot find (?:module|package) '[^'/][^']*'|PackageNotFoundError|"
            r"no matching package named \S+|attempting to make an HTTP request|module lookup disabled|ENOTCACHED|"
            r"[Nn]etwork connectivity is disabled|can't checkout from .* offline|you are in the offline mode",
            "a dependency or a built file is missing",
            f"{_INSTALL}; or use --in-place",
        ),
        (r"version https://git-lfs", "a Git LFS file is missing", "run `git lfs fetch --all` in the repository"),
        (
            NO_NETWORK,
            "the tests want the network, which they do not have here",
            "fetch what they need with --setup-command, or leave them out of --test-command",
        ),
        (
            r"Read-only file system|\bEROFS",
            "the tests write outside the clone",
            "have them write under $TMPDIR or $HOME, or install their dependencies with --setup-command",
        ),
    )
]
_USUAL_CURES = (
    f"Prepare the clone with --setup-command, pass a variable with --env, name a folder in {READABLE}, or use "
    "--in-place. If this is the failure that you mean, give --no-verify"
)
# Through a file, because an SDK cuts a long output in the middle, and a daemon would hold a pipe open.
_REHEARSAL = '{tests} > "$TMPDIR/rehearsal" 2>&1; code=$?; tail -c 20000 "$TMPDIR/rehearsal"; echo "[exit $code]"'


def rehearse(sdk: Sdk, job: Task, site: Site, passed: Mapping[str, str], strict: bool) -> list[str]:
    """Raises `NotReady`, or gives notes. Unless `strict`, only a fault whose cause is known stops the triage."""

    def once() -> SuiteRun:
        if isinstance(sdk, Command):
            return site.run_tests(job.limits.seconds)
        with site.without_stubs():
            return run_through(sdk, job, site.workspace, passed)

    run = once()
    if run.exit_code is None:
        return [f"The tests did not finish in {job.limits.seconds:g} s when they were rehearsed: raise --timeout."]
    gaps = " ".join(gap.text for gap in site.gaps if gap.can_break_tests)
    if fault := known_fault(run, site.case.log):
        raise NotReady(f"{fault}. {gaps}" if gaps else fault)
    if not run.passed and strict and not _as_in_log(run, site):
        # Another test may just have failed by chance.
        run = once()
        if not (run.passed or _as_in_log(run, site)):
            what = ", ".join(run.outcomes.failed[:3]) or run.output.strip().rpartition("\n")[2]
            cures = gaps or _USUAL_CURES
            raise NotReady(f"the tests fail here in a way that the CI log does not show ({what[:200]}). {cures}")
    shared = run.also_failed_in(site.case.log)
    if others := [test for test in run.outcomes.failed if shared and test not in shared]:
        return [f"{len(others)} more failed here than in the CI log, such as {others[0]}. The clone may be the cause."]
    return []


def known_fault(run: SuiteRun, log: Path) -> str | None:
    """The cause and the cure, if the output has a symptom that the log lacks."""
    if run.passed or 0 < len(run.also_failed_in(log)) < len(run.outcomes.failed):
        # The log's failure is here too, so the symptom may belong to tests that do not matter.
        return None
    output = reading.clean(run.output + "\n")
    for pattern, meaning, cure in _SYMPTOMS:
        seen = list(dict.fromkeys(found[0] for found in pattern.finditer(output)))[:20]
        if new := seen and reading.missing_quotes(log, seen):
            return f"{meaning} ({new[0][:200]}): {cure}"
    return None


def _as_in_log(run: SuiteRun, site: Site) -> bool:
    log = site.case.log
    if not (run.outcomes.failed and failed_in(log)):
        return run.shows_in(log)
    # With a file missing from the clone, the same test can fail for another reason.
    lacks_files = any(gap.can_break_tests for gap in site.gaps)
    same_reasons = not (lacks_files and reading.missing_quotes(log, run.messages))
    return bool(run.also_failed_in(log)) and same_reasons


def run_through(sdk: Sdk, job: Task, workspace: Workspace, passed: Mapping[str, str]) -> SuiteRun:
    """With the agent's own options, and a scripted model that asks for this one command."""
    command = _REHEARSAL.format(tests=with_pipefail(job.test_command))
    recipe = sdk.triage(replace(job, schema=None, model=None, other_commands=(command,), free=True))
    with (
        ScriptedServer(Script(Shell(command, seconds=job.limits.seconds))) as server,
        Session.of(sdk, recipe, workspace, server.url, passed) as session,
    ):
        result = session.ask("Run the tests.", timeout=job.limits.seconds).result
    said = "".join(told.text for request in server.requests[-1:] for told in request.results)
    if ending := re.match(r"(?s)(.*)\[exit (\d+)\]", said):
        return SuiteRun(ending[1].replace(f"{workspace.repo}/", ""), int(ending[2]))
    if result.failure == "limit":
        return SuiteRun("", None)
    raise NotReady(f"{sdk.name} could not run a command: {(said or result.text).strip()[-300:]}")
