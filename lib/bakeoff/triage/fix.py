"""Resume the triage's own session with write access, and keep the change only if it is seen to fix the failure."""

import posixpath
import shlex
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache
from pathlib import Path

from bakeoff.core import task
from bakeoff.core.git import git
from bakeoff.core.record import Gate, Record
from bakeoff.core.sdk import Sdk, Task
from bakeoff.core.stored import write_atomically
from bakeoff.core.turn import Turn
from bakeoff.isolation.workspace import passed_variables
from bakeoff.logs.naming import is_test_file, leaf_name
from bakeoff.triage import fixed, steering, unmasking
from bakeoff.triage.agent import AgentRunner, judge
from bakeoff.triage.code_only import code_only
from bakeoff.triage.patch import Entry, Store, Tree, changed
from bakeoff.triage.pull_request import pull_request
from bakeoff.triage.site import NotReady, Site, clean_site
from bakeoff.triage.suite import SuiteRun, some
from bakeoff.triage.summary import is_confirmed

_COMMIT = "git -c core.hooksPath=/dev/null -c user.name=bakeoff -c user.email=bakeoff@bakeoff.invalid commit -qm Fix"


def fix(runner: AgentRunner, sdk: Sdk, site: Site, job: Task, triage: Record, turn: Turn) -> Record:
    run_id = f"{triage.id}-fix"
    folder, change = runner.results.runs / run_id, None
    if is_confirmed(triage):
        change = _Change(runner, site, triage)
        undo = f"git show {triage.report['suspect_commit']} | git apply --reverse"
        prompt = task.prompt("fix", undo_command=undo, test_command=job.test_command)
        job = replace(job, role="fix", schema=None, other_commands=(undo,))
        _forget_bytecode(site.repo)
        with site.without_stubs():
            record, _ = runner.run(sdk, run_id, job, prompt, resume=turn)
        for gate in change.gates() if record.status == "accepted" else ():
            judge(record, gate)
            if not gate.passed:
                break
    else:
        record = runner.blank(sdk, run_id, role="fix", status="accepted", cost_usd=0)
        judge(record, Gate(name="verdict", passed=False, detail="no fix was tried: the verdict is not confirmed"))
    record.parent = triage.id
    text = pull_request(triage, record, *((change.summary, change.output) if change else ()))
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / "pull-request.md", runner.redactor.text(text))
    record.actions = {"Pull request": text}
    if change and record.status == "accepted":
        shutil.copyfile(change.patch, folder / "fix.patch")
        record.actions = {"Patch": change.shown[:20_000], **record.actions}
    return runner.save(record)


class _Change:
    """What the agent does to its clone from now on. Our own runs are in other clones, which only the patch reaches."""

    def __init__(self, runner: AgentRunner, site: Site, triage: Record) -> None:
        self._runner, self._site, self._report = runner, site, triage.report
        self._seconds = runner.settings.limits.seconds
        self._store = Store(site.repo, site.workspace.root / "trees.git")
        self._base = self._store.files_in(site.repo)
        self.patch = site.workspace.root / "fix.patch"
        self.shown = self.summary = self.output = ""

    def gates(self) -> Iterator[Gate]:
        store, base, case = self._store, self._base, self._site.case
        try:
            with self._clean(case.commit) as clean:
                untested = store.files_in(clean.repo)
                before = clean.run_tests(self._seconds)
                written_by_tests = set(changed(untested, store.files_in(clean.repo)))
            edited = {
                path: file for path, file in store.files_in(self._site.repo).items() if path not in written_by_tests
            }
            edited |= {path: base[path] for path in written_by_tests & base.keys()}
            edited, unusable = self._unmasked(edited)
            store.write_patch(base, edited, self.patch)
            self.shown, self.summary = self.patch.read_text("utf-8", "replace"), store.summary(base, edited)
            files = changed(base, edited)
            yield Gate(name="change", passed=bool(files), detail=f"{some(files) if files else 'nothing'} was changed")
            if self._runner.redactor.without_those_in(case.repo, case.commit).holds_secret(self.shown):
                unusable = "the change holds a credential"
            if unusable:
                yield Gate(name="secrets", passed=False, detail=f"{unusable}, so it was not kept")
            yield self._paths(edited)
            fault = self._fault(before, edited)
        except NotReady as reason:
            fault = f"bakeoff could not run the tests: {reason}"
        yield Gate(name="tests", passed=not fault, detail=fault or "the tests that failed were seen to run and pass")

    def _unmasked(self, edited: Tree) -> tuple[dict[str, Entry], str | None]:
        """With the values put back that the agent saw as masks, and why the change can't be kept, if it can't."""
        store, hide, tree = self._store, self._runner.hide, dict(edited)
        for path in (path for path in changed(self._base, edited) if path in edited):
            old, written = store.text(self._base.get(path)), store.text(edited[path])
            if (new := unmasking.restored(old, written, hide)) != written:
                tree[path] = store.file_of(new, edited[path].mode)
            if fault := unmasking.fault(old, new, hide):
                return tree, f"{path} {fault}"
        return tree, None

    def _paths(self, edited: Tree) -> Gate:
        store, case = self._store, self._site.case
        commands = [case.test_command, case.setup_command or "", steering.git_commands(case.repo)]
        leaves = {leaf_name(test) for test in self._report["failing_tests"][:20]}
        holders = {path for leaf in leaves for path in store.naming(leaf, self._base)}
        names = {path: posixpath.basename(path) for path in self._base}
        tests = [path for path, name in names.items() if (path in holders or name in leaves) and is_test_file(name)]
        found = steering.steering(self._base, edited, store.text, "\n".join(commands), tests)
        refused = [path for path in found if not steering.is_allowed(path, self._runner.settings.allow_paths)]
        if not refused:
            allowed = f", but for {some(list(found))}, which you allowed" if found else ""
            return Gate(name="paths", passed=True, detail=f"nothing that steers CI, git or an agent changed{allowed}")
        listed = ", ".join(f"{path} ({found[path]})" for path in refused[:10])
        more = f" and {len(refused) - 10} more" if refused[10:] else ""
        flags = shlex.join(word for path in refused[:10] for word in ("--allow-path", path))
        return Gate(name="paths", passed=False, detail=f"the change touches {listed}{more}. To permit that: {flags}")

    def _fault(self, before: SuiteRun, edited: Tree) -> str | None:
        named, suspect = self._report["failing_tests"], self._report["suspect_commit"]
        code, reverts = code_only(self._store, self._base, edited, suspect)

        @cache
        def last_good() -> SuiteRun:
            with self._clean(git(self._site.case.repo, "rev-parse", f"{suspect}^").strip()) as clean:
                return clean.run_tests(self._seconds)

        if fault := fixed.fault(named, before, self._run(edited), last_good, reverts):
            return fault
        if self._report["category"] == "test-bug" or not (held := changed(code, edited)):
            return None
        fault = fixed.fault(named, before, self._run(code), last_good, reverts)
        rule = "a regression's fix must pass the tests as they were"
        return fault and f"{rule}, but with the tests, test data or settings in {some(held)} put back, {fault}"

    def _run(self, tree: Tree) -> SuiteRun:
        """With the change committed, since a test may want a clean working tree."""
        with self._clean(self._site.case.commit) as clean:
            if files := changed(self._base, tree):
                patch, names = clean.workspace.inputs / "fix.patch", clean.workspace.inputs / "fix.names"
                self._store.write_patch(self._base, tree, patch)
                names.write_text("\0".join(files), encoding="utf-8")
                stage = f"git update-index --add --remove --replace -z --stdin < {shlex.quote(str(names))}"
                applied = clean.run(
                    f"git apply {shlex.quote(str(patch))} && {stage} && {_COMMIT} --allow-empty", self._seconds
                )
                if applied.exit_code != 0:
                    raise NotReady(f"the patch does not apply to a clean clone: {applied.output.strip()[-300:]}")
                _forget_bytecode(clean.repo)
            run = clean.run_tests(self._seconds)
        self.output = run.output
        return run

    def _clean(self, commit: str) -> AbstractContextManager[Site]:
        return clean_site(self._site.case, commit, passed_variables(self._runner.settings.env), self._seconds)


def _forget_bytecode(repo: Path) -> None:
    """Python trusts it while a source has the same size and second, which a quick edit can leave as they were."""
    for folder in {(repo / name).parent for name in git(repo, "ls-files", "-z", "*.py").split("\0") if name}:
        if folder.resolve().is_relative_to(repo.resolve()):
            shutil.rmtree(folder / "__pycache__", ignore_errors=True)
