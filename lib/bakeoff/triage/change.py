"""What an agent did to its clone, as a patch, and our own judgement of it."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence
from functools import cached_property

from bakeoff.core.git import git
from bakeoff.core.record import Edit, Gate, Record
from bakeoff.logs.naming import is_test_file, leaf_name
from bakeoff.triage import fixed, steering, unmasking
from bakeoff.triage.agent import AgentRunner, judge
from bakeoff.triage.dependencies import changed_manifests
from bakeoff.triage.halves import code_only, without_code
from bakeoff.triage.patch import Entry, Store, Tree, changed, with_files
from bakeoff.triage.site import NotReady, SetUpFailed, Site
from bakeoff.triage.suite import SuiteRun, some
from bakeoff.triage.trials import Trials, forget_bytecode

_KEPT_OF_OUTPUT = 4000


class Change:
    """What the agent does to its clone from now on. Our own runs are in other clones, which only the patch reaches."""

    def __init__(
        self,
        runner: AgentRunner,
        site: Site,
        failing: Sequence[str],
        suspect: str | None,
        category: str | None,
        must_fix: bool = True,
    ) -> None:
        """A `test-bug` is fixed in the tests, and any other failure in the code.

        Unless it `must_fix`, the tests are no gate. Raises `NotReady` if no patch could be tested.
        """
        self._runner, self._site, self._must_fix = runner, site, must_fix
        self._failing, self._suspect, self._category = failing, suspect, category
        self._store = Store(site.repo, site.workspace.root / "trees.git")
        self._given = self._store.files_in(site.repo)
        # Tests that begin to pass show that a patch reached them. Tests that go on passing do not.
        self._trials = Trials(site.case, runner.settings, self._store, may_set_up_first=must_fix)
        if must_fix and (reason := fixed.nothing_to_fix(self._trials.before)):
            raise NotReady(reason)
        if must_fix and not self._trials.before.names_a_test:
            self._require_readable(self._last_good)
        self._base = self._trials.checked_out
        self.patch = site.workspace.root / "fix.patch"
        self.shown = self.summary = self.output = ""
        #: Set once the patch is made, unless it holds a secret.
        self.edit: Edit | None = None
        forget_bytecode(site.repo)

    def judge(self, record: Record) -> None:
        """Adds gates, up to the first that fails."""
        try:
            for gate in self._gates() if record.status == "accepted" else ():
                judge(record, gate)
                if not gate.passed:
                    break
        except NotReady as reason:
            record.status, record.detail = "harness-error", f"the change was not tested: {reason}"
            # The tests may have run, but not on what the patch asks for.
            self.edit = self.edit and Edit(**self.edit.model_dump(include={"patch", "files", "failed_before"}))

    def _gates(self) -> Iterator[Gate]:
        store, base, case = self._store, self._base, self._site.case
        edited, unusable = self._unmasked(self._edited())
        store.write_patch(base, edited, self.patch)
        self.shown, self.summary = self.patch.read_text("utf-8", "replace"), store.summary(base, edited)
        files = changed(base, edited)
        said = f"it changed {some(files)}" if files else "nothing was changed"
        yield Gate(name="change", passed=bool(files) or not self._must_fix, detail=said)
        if self._runner.redactor.without_those_in(case.repo, case.commit).holds_secret(self.shown):
            unusable = "the change holds a credential"
        if unusable:
            yield Gate(name="secrets", passed=False, detail=f"{unusable}, so it was not kept")
        self.edit = Edit(patch=self.shown, files=files, failed_before=list(self._trials.before.outcomes.failed))
        yield self._paths(edited)
        try:
            fault = self._fault(edited, self.edit)
        except SetUpFailed as reason:
            fault = f"with the change, {reason}"
            self.edit.output = self.edit.output or fault
        if not (fault and self._must_fix):
            self._require_installed(edited)
        if self._must_fix:
            passed = "the tests that failed were seen to run and pass"
            yield Gate(name="tests", passed=not fault, detail=fault or passed)

    def _edited(self) -> Tree:
        """The commit's files with the agent's changes, but for those to what the set-up and the tests make."""
        now, made = self._store.files_in(self._site.repo), self._given.keys() - self._base.keys()
        own = set(changed(self._given, now)) - made - self._trials.written_by_tests
        return with_files(self._base, now, own)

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

    def _require_installed(self, edited: Tree) -> None:
        """To go back to the dependencies that the suspect's parent had is no new choice."""
        store, stale = self._store, self._trials.set_up_first
        if self._site.case.setup_command and not stale:
            return
        manifests = changed_manifests(self._base, edited, store.text)
        if manifests and self._suspect and self._must_fix:
            new = changed_manifests(store.at(f"{self._suspect}^"), edited, store.text)
            manifests = [path for path in manifests if path in new]
        if manifests:
            cure = stale or "give a set-up command that does (--setup-command, or a case's setup_command)"
            raise NotReady(f"nothing installed the dependencies that it changes in {some(manifests)}: {cure}")

    @cached_property
    def _last_good(self) -> SuiteRun:
        parent = self._suspect and git(self._site.case.repo, "rev-parse", f"{self._suspect}^").strip()
        return self._trials.at(parent) if parent else self._trials.before

    def _require_readable(self, run: SuiteRun) -> None:
        """Silence is the patch's fault only if the runner was seen to name the tests that pass."""
        is_silent = run.passed and not run.names_a_test
        if is_silent and not (self._trials.before.outcomes.passed or self._last_good.outcomes.passed):
            raise NotReady(fixed.UNNAMED)

    def _fault(self, edited: Tree, edit: Edit) -> str | None:
        """Why it is no fix, if it has to be one. The `edit` gets the tests' outcomes."""
        named, suspect, trials = self._failing, self._suspect, self._trials
        after = trials.of(edited)
        self.output, edit.tests_pass = after.output, after.passed
        edit.output = self._runner.hide(after.output)[-_KEPT_OF_OUTPUT:]
        edit.passed, edit.failed = list(after.outcomes.passed), list(after.outcomes.failed)
        edit.lost = fixed.not_passed(trials.before.outcomes.passed, after)
        if not self._must_fix:
            return None
        self._require_readable(after)
        code, reverts = code_only(self._store, self._base, edited, suspect)
        if fault := fixed.fault(named, trials.before, after, lambda: self._last_good, reverts):
            unbuilt = f". If the change has to be built, it was not: {trials.set_up_first}"
            return fault + unbuilt * bool(trials.set_up_first)
        if self._category == "test-bug":
            half = without_code(self._store, self._base, edited, suspect if reverts else None)
            rule = "a test bug's fix must work on the code as it was, but with the code"
        else:
            half = code
            rule = "a regression's fix must pass the tests as they were, but with the tests, test data or settings"
        if not (held := changed(half, edited)):
            return None
        self.output = (after := trials.of(half)).output
        fault = fixed.fault(named, trials.before, after, lambda: self._last_good, reverts)
        return fault and f"{rule} in {some(held)} put back, {fault}"
