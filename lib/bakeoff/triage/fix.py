"""Resume the triage's own session with write access, and keep the change only if the tests then pass."""

import shutil
from dataclasses import replace
from pathlib import Path

from bakeoff.git import git, resolve_commit
from bakeoff.offline.server import ScriptedServer
from bakeoff.offline.steps import Script
from bakeoff.runs.command import run_command
from bakeoff.runs.record import Gate, Record
from bakeoff.runs.stored import write_atomically
from bakeoff.runs.turn import Command, Turn
from bakeoff.runs.workspace import network, passed_variables
from bakeoff.sdks.base import Sdk, Task
from bakeoff.triage import task
from bakeoff.triage.actions import pull_request
from bakeoff.triage.agent import Bench, judge
from bakeoff.triage.snapshot import CACHE_FILES, CACHES


def fix(bench: Bench, sdk: Sdk, job: Task, triage: Record, turn: Turn) -> Record:
    repo = job.repo
    suspect = resolve_commit(repo, triage.report["suspect_commit"].strip())
    # We make the branch, because Codex's sandbox keeps .git read-only.
    branch = f"bakeoff/fix-{triage.id}"
    git(repo, "checkout", "--quiet", "-b", branch)
    base = _tree(bench)
    _forget_bytecode(repo)
    undo = f"git show {suspect} | git apply --reverse"
    prompt = task.prompt("fix", undo_command=undo, test_command=job.test_command)
    job = replace(job, role="fix", schema=None, other_commands=(undo,))
    record, _ = bench.run(sdk, f"{triage.id}-fix", job, prompt, resume=turn)
    record.parent = triage.id
    if record.status != "accepted":
        return bench.save(record)
    # Before the tests run, so that what they write is no part of the patch.
    edited = _tree(bench)
    judge(
        record,
        Gate(
            name="change",
            passed=edited != base,
            detail=f"on the branch {branch}" if edited != base else "nothing was changed",
        ),
    )
    if record.status == "accepted":
        tests = _rerun(bench, job)
        ending = "did not finish" if tests.exit_code is None else f"exited with {tests.exit_code}"
        judge(
            record, Gate(name="tests", passed=tests.exit_code == 0, detail=f"bakeoff's own run of the tests {ending}")
        )
    if record.status == "accepted":
        folder, patch = bench.results.runs / record.id, bench.workspace.root / "fix.patch"
        # Through a file, because a patch must keep bytes that are not UTF-8.
        git(repo, "diff-tree", "--patch", "--binary", f"--output={patch}", base, edited)
        shown = patch.read_text(encoding="utf-8", errors="replace")
        if bench.redactor.holds_secret(shown):
            judge(
                record, Gate(name="secrets", passed=False, detail="the change holds a credential, so it was not kept")
            )
            return bench.save(record)
        shutil.copyfile(patch, folder / "fix.patch")
        text = pull_request(triage, git(repo, "diff-tree", "--stat", base, edited), tests.output)
        write_atomically(folder / "pull-request.md", bench.redactor.text(text))
        record.actions = {"Patch": shown[:20_000], "Pull request": text}
    return bench.save(record)


def _tree(bench: Bench) -> str:
    """The working tree as a git tree, by way of an index of our own."""
    repo, index = bench.workspace.repo, {"GIT_INDEX_FILE": str(bench.workspace.root / "index")}
    left_out = [f":(exclude,glob)**/{name}{below}" for name in (*CACHES, *CACHE_FILES) for below in ("", "/**")]
    if bench.results.path.resolve().is_relative_to(repo):
        left_out.append(f":(exclude,glob){bench.results.path.resolve().relative_to(repo)}/**")
    git(repo, "read-tree", "HEAD", env=index)
    listed = git(repo, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ".", *left_out, env=index)
    git(repo, "update-index", "--add", "--remove", "-z", "--stdin", env=index, stdin=listed.encode())
    return git(repo, "write-tree", env=index).strip()


def _forget_bytecode(repo: Path) -> None:
    """Python trusts it while a source has the same size and second, which a quick edit can leave as they were."""
    for folder in {(repo / name).parent for name in git(repo, "ls-files", "-z", "*.py").split("\0") if name}:
        if folder.resolve().is_relative_to(repo.resolve()):
            shutil.rmtree(folder / "__pycache__", ignore_errors=True)


def _rerun(bench: Bench, job: Task) -> Command:
    _forget_bytecode(job.repo)
    variables = passed_variables(bench.settings.env)
    with ScriptedServer(Script()) as refusing:
        proxies = network(None if bench.settings.live else refusing.url)
        return run_command(job.test_command, bench.workspace, proxies | variables, job.limits.seconds)
