"""What an agent did to its clone, as a patch, and our own judgement of it."""

import posixpath
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

from bakeoff.core.git import git
from bakeoff.core.record import Edit, Gate, Record
from bakeoff.isolation.workspace import passed_variables
from bakeoff.logs.naming import is_test_file, leaf_name
from bakeoff.triage import fixed, steering, unmasking
from bakeoff.triage.agent import AgentRunner, judge
from bakeoff.triage.code_only import code_only
from bakeoff.triage.patch import Entry, Store, Tree, changed
from bakeoff.triage.site import NotReady, Site, clean_site
from bakeoff.triage.suite import SuiteRun, some

_COMMIT = "git -c core.hooksPath=/dev/null -c user.name=bakeoff -c user.email=bakeoff@bakeoff.invalid commit -qm Fix"


class Change:
    """What the agent does to its clone from now on. Our own runs are in other clones, which only the patch reaches."""

    def __init__(
        self, runner: AgentRunner, site: Site, failing: Sequence[str], suspect: str | None, category: str | None
    ) -> None:
        """Only a `test-bug` may be fixed by changing the tests."""
        self._runner, self._site = runner, site
        self._failing, self._suspect, self._category = failing, suspect, category
        self._seconds = runner.settings.limits.seconds
        self._store = Store(site.repo, site.workspace.root / "trees.git")
        self._base = self._store.files_in(site.repo)
        self.patch = site.workspace.root / "fix.patch"
        self.shown = self.summary = self.output = ""
        #: Set once the patch is made, unless it holds a secret.
        self.edit: Edit | None = None
        _forget_bytecode(site.repo)

    def judge(self, record: Record, must_fix: bool = True) -> None:
        """Adds gates, up to the first that fails. Unless it `must_fix`, the tests are run and are no gate."""
        for gate in self._gates(must_fix) if record.status == "accepted" else ():
            judge(record, gate)
            if not gate.passed:
                break

    def _gates(self, must_fix: bool) -> Iterator[Gate]:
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
            said = f"{some(files) if files else 'nothing'} was changed"
            yield Gate(name="change", passed=bool(files) or not must_fix, detail=said)
            if self._runner.redactor.without_those_in(case.repo, case.commit).holds_secret(self.shown):
                unusable = "the change holds a credential"
            if unusable:
                yield Gate(name="secrets", passed=False, detail=f"{unusable}, so it was not kept")
            self.edit = Edit(patch=self.shown, files=files)
            yield self._paths(edited)
            if not must_fix:
                after = self._run(edited)
                self.edit.tests_pass, self.edit.failed_before = after.passed, list(before.outcomes.failed)
                self.edit.passed, self.edit.failed = list(after.outcomes.passed), list(after.outcomes.failed)
                return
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
        leaves = {leaf_name(test) for test in self._failing[:20]}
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
        named, suspect = self._failing, self._suspect
        code, reverts = code_only(self._store, self._base, edited, suspect)

        @cache
        def last_good() -> SuiteRun:
            if not suspect:
                return before
            with self._clean(git(self._site.case.repo, "rev-parse", f"{suspect}^").strip()) as clean:
                return clean.run_tests(self._seconds)

        if fault := fixed.fault(named, before, self._run(edited), last_good, reverts):
            return fault
        if self._category == "test-bug" or not (held := changed(code, edited)):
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
