"""Resume the triage's own session with write access, and keep the change only if the failing tests then pass."""

import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from bakeoff.core import task
from bakeoff.core.git import git
from bakeoff.core.record import Gate, Record
from bakeoff.core.sdk import Sdk, Task
from bakeoff.core.stored import write_atomically
from bakeoff.core.turn import Turn
from bakeoff.isolation.leftovers import reports_among
from bakeoff.isolation.snapshot import CACHE_FILES, CACHES
from bakeoff.isolation.workspace import passed_variables
from bakeoff.triage import fixed
from bakeoff.triage.agent import AgentRunner, judge
from bakeoff.triage.pull_request import pull_request
from bakeoff.triage.site import NotReady, Site, clean_site
from bakeoff.triage.suite import SuiteRun


def fix(runner: AgentRunner, sdk: Sdk, site: Site, job: Task, triage: Record, turn: Turn) -> Record:
    repo, tree = job.repo, _WorkingTree(site, runner.results.path.resolve())
    # We make the branch, because Codex's sandbox keeps .git read-only.
    branch = f"bakeoff/fix-{triage.id}"
    git(repo, "update-ref", f"refs/heads/{branch}", "HEAD")
    git(repo, "symbolic-ref", "HEAD", f"refs/heads/{branch}")
    untested = tree.write()
    before = site.run_tests(job.limits.seconds)
    base = tree.write()
    tree.leave_out(tree.changed(untested, base))
    _forget_bytecode(repo)
    undo = f"git show {triage.report['suspect_commit']} | git apply --reverse"
    prompt = task.prompt("fix", undo_command=undo, test_command=job.test_command)
    job = replace(job, role="fix", schema=None, other_commands=(undo,))
    with site.without_stubs():
        record, _ = runner.run(sdk, f"{triage.id}-fix", job, prompt, resume=turn)
    record.parent = triage.id
    if record.status != "accepted":
        return runner.save(record)

    edited, patch = tree.write(start=base), site.workspace.root / "fix.patch"
    # Through a file, because a patch must keep bytes that are not UTF-8.
    tree.git("diff-tree", "--patch", "--binary", f"--output={patch}", base, edited)
    shown = patch.read_text(encoding="utf-8", errors="replace")
    detail = f"on the branch {branch}" if shown else "nothing was changed"
    judge(record, Gate(name="change", passed=bool(shown), detail=detail))
    if record.status != "accepted":
        return runner.save(record)

    after = _run_with(patch, site, runner)
    change = fixed.Change(tree.changed(base, edited), shown, lambda name: tree.holds(edited, name))
    fault = fixed.fault(triage.report, before, after, change)
    judge(record, Gate(name="tests", passed=not fault, detail=fault or fixed.seen(after)))
    if runner.redactor.without_those_in(site.case.repo, site.case.commit).holds_secret(shown):
        judge(record, Gate(name="secrets", passed=False, detail="the change holds a credential, so it was not kept"))
    if record.status == "accepted":
        folder = runner.results.runs / record.id
        shutil.copyfile(patch, folder / "fix.patch")
        text = pull_request(triage, tree.git("diff-tree", "--stat", base, edited), after.output)
        write_atomically(folder / "pull-request.md", runner.redactor.text(text))
        record.actions = {"Patch": shown[:20_000], "Pull request": text}
    return runner.save(record)


def _run_with(patch: Path, site: Site, runner: AgentRunner) -> SuiteRun:
    """In a clean clone, so that it is the patch that passes, and not something that the agent left beside it."""
    seconds, case = runner.settings.limits.seconds, site.case
    if runner.settings.in_place:
        _forget_bytecode(site.repo)
        return site.run_tests(seconds)
    try:
        with clean_site(case, case.commit, passed_variables(runner.settings.env), seconds) as clean:
            copy = shutil.copyfile(patch, clean.workspace.inputs / patch.name)
            applied = clean.run(f"git apply {shlex.quote(str(copy))}", seconds)
            _forget_bytecode(clean.repo)
            return SuiteRun(applied.output, applied.exit_code) if applied.exit_code else clean.run_tests(seconds)
    except NotReady as fault:
        return SuiteRun(str(fault), 1)


class _WorkingTree:
    """The clone's files as git trees, in a store of our own: the clone's git config could name a program to run."""

    def __init__(self, site: Site, results: Path) -> None:
        self._repo, self._store = site.repo, site.workspace.root / "trees.git"
        self._left_out = [
            f":(exclude,glob)**/{name}{below}" for name in (*CACHES, *CACHE_FILES) for below in ("", "/**")
        ]
        if results.is_relative_to(site.repo):
            self.leave_out([str(results.relative_to(site.repo))])
        theirs, kind, self._head = git(
            site.repo, "rev-parse", "--git-common-dir", "--show-object-format", "HEAD"
        ).splitlines()
        git(
            site.workspace.root, "init", "--quiet", "--bare", "--template=", f"--object-format={kind}", str(self._store)
        )
        (self._store / "objects/info/alternates").write_text(f"{site.repo / theirs / 'objects'}\n", encoding="utf-8")

    def git(self, *args: str, stdin: bytes = b"") -> str:
        return git(self._repo, *args, env={"GIT_DIR": str(self._store), "GIT_WORK_TREE": str(self._repo)}, stdin=stdin)

    def leave_out(self, names: list[str]) -> None:
        self._left_out += [f":(exclude,literal){name}" for name in names]

    def write(self, start: str | None = None) -> str:
        self.git("read-tree", start or self._head)
        tracked, new = (
            list(
                filter(
                    None,
                    self.git("ls-files", "-z", which, "--exclude-standard", "--", ".", *self._left_out).split("\0"),
                )
            )
            for which in ("--cached", "--others")
        )
        plain = [name for name in new if not (self._repo / name).is_symlink() and (self._repo / name).is_file()]
        listed = "\0".join({*tracked, *new} - reports_among(plain, tracked, self._repo))
        self.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed.encode())
        return self.git("write-tree").strip()

    def changed(self, old: str, new: str) -> list[str]:
        return list(filter(None, self.git("diff-tree", "-r", "-z", "--name-only", old, new).split("\0")))

    def holds(self, tree: str, name: str) -> bool:
        return bool(self.git("--literal-pathspecs", "ls-tree", tree, "--", name))


def _forget_bytecode(repo: Path) -> None:
    """Python trusts it while a source has the same size and second, which a quick edit can leave as they were."""
    for folder in {(repo / name).parent for name in git(repo, "ls-files", "-z", "*.py").split("\0") if name}:
        if folder.resolve().is_relative_to(repo.resolve()):
            shutil.rmtree(folder / "__pycache__", ignore_errors=True)
