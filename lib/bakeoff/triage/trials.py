"""Our own runs of the tests in clean clones, without a patch and with one."""

import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bakeoff.cases.case import Case
from bakeoff.core.git import git
from bakeoff.isolation.workspace import Workspace, passed_variables
from bakeoff.triage.patch import Store, Tree, changed
from bakeoff.triage.settings import Settings
from bakeoff.triage.site import NotReady, Site, clean_site
from bakeoff.triage.suite import SuiteRun

_COMMIT = "git -c core.hooksPath=/dev/null -c user.name=bakeoff -c user.email=bakeoff@bakeoff.invalid commit -qm Fix"


class Trials:
    """As in CI, a patch comes before the set-up command, which may build it or install what it asks for.

    That command then runs the agent's code, so it reaches only the allowed hosts.
    """

    def __init__(self, case: Case, settings: Settings, store: Store, may_set_up_first: bool) -> None:
        """Runs the tests without a patch. Raises `NotReady`."""
        self._case, self._store, self._hosts = case, store, settings.allowed_hosts
        self._passed, self._seconds = passed_variables(settings.env), settings.limits.seconds
        #: Why the set-up command has to come before the patch, with the caller's network, if it does.
        self.set_up_first: str | None = None
        try:
            self._start(self._hosts)
        except NotReady as reason:
            if not case.setup_command:
                raise
            self.set_up_first = f"after a patch, the set-up has only HTTPS to allowed hosts, by a proxy, and {reason}"
            if not may_set_up_first:
                raise NotReady(self.set_up_first) from None
            self._start(None)

    def _start(self, hosts: tuple[str, ...] | None) -> None:
        with self._clone() as site:
            #: What a patch applies to.
            self.checked_out = self._store.files_in(site.repo)
            site.set_up(self._seconds, hosts)
            untested = self._store.files_in(site.repo)
            self.before = site.run_tests(self._seconds)
            self.written_by_tests = set(changed(untested, self._store.files_in(site.repo)))

    def at(self, commit: str) -> SuiteRun:
        with clean_site(self._case, commit, self._passed, self._seconds) as site:
            return site.run_tests(self._seconds)

    def of(self, tree: Tree) -> SuiteRun:
        """Raises `SetUpFailed` if the patch breaks the set-up, and another `NotReady` if it could not be tried."""
        with self._clone() as site:
            if self.set_up_first:
                site.set_up(self._seconds)
            self._apply(tree, site)
            if not self.set_up_first:
                site.set_up(self._seconds, self._hosts)
            return site.run_tests(self._seconds)

    @contextmanager
    def _clone(self) -> Iterator[Site]:
        with Workspace(own_python=self._case.golden) as workspace:
            site = Site(self._case, workspace, self._passed)
            site.clone(self._case.commit, history=False)
            yield site

    def _apply(self, tree: Tree, site: Site) -> None:
        """It is committed, since a test may want a clean working tree."""
        if not (files := changed(self.checked_out, tree)):
            return
        patch, names = site.workspace.inputs / "fix.patch", site.workspace.inputs / "fix.names"
        self._store.write_patch(self.checked_out, tree, patch)
        names.write_text("\0".join(files), encoding="utf-8")
        stage = f"git update-index --add --remove --replace -z --stdin < {shlex.quote(str(names))}"
        applied = site.run(f"git apply {shlex.quote(str(patch))} && {stage} && {_COMMIT} --allow-empty", self._seconds)
        if applied.exit_code != 0:
            raise NotReady(f"the patch does not apply to a clean clone: {applied.output.strip()[-300:]}")
        forget_bytecode(site.repo)


def forget_bytecode(repo: Path) -> None:
    """Python trusts it while a source has the same size and second, which a quick edit can leave as they were."""
    for folder in {(repo / name).parent for name in git(repo, "ls-files", "-z", "*.py").split("\0") if name}:
        if folder.resolve().is_relative_to(repo.resolve()):
            shutil.rmtree(folder / "__pycache__", ignore_errors=True)
