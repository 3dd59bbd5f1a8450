"""A commit made ready to run: cloned, given its dependencies, and confined. All of a repository's code runs in one."""

import os
import shlex
import subprocess
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from bakeoff.cases.case import Case
from bakeoff.core.git import resolve_commit
from bakeoff.core.sdk import pick
from bakeoff.core.turn import Command
from bakeoff.isolation import borrow, carry, checkout, sandbox, toolchains
from bakeoff.isolation.allowed_hosts import Tunnels
from bakeoff.isolation.command import run_command
from bakeoff.isolation.confine import Enclosure
from bakeoff.isolation.no_route import no_route
from bakeoff.isolation.workspace import CERTIFICATES, PLAIN_PYTEST, Workspace, network, sdk_variables
from bakeoff.triage.suite import SuiteRun, run_suite, some


class NotReady(Exception):
    """The clone could not be made ready. The message gives the cause and the cure."""


class SetUpFailed(NotReady):
    """The set-up command failed, with all the hosts that it asked for."""


class Site:
    def __init__(self, case: Case, workspace: Workspace, passed: Mapping[str, str]) -> None:
        """`passed` holds the variables named with `--env`."""
        sandbox.require(case.golden or case.no_sandbox)
        self.case, self.workspace, self.repo, self._passed = case, workspace, workspace.repo, passed
        self.gaps: list[checkout.Gap] = []
        self.notes: list[str] = []
        #: Set if files that belong to the failing commit were put on another, whose failure they may then cause.
        self.stale: str | None = None
        self._lender = case.dependencies_from or case.repo
        self._enclosure = Enclosure(workspace, self._lender, sdk_variables(), caches=not case.setup_command)
        # What the user passes on wins, but a home or a temporary folder of theirs would be out of reach.
        overridden = (self._enclosure.variables.keys() & passed.keys()) - {"HOME", "TMPDIR"}
        self._enclosure.variables |= {name: passed[name] for name in overridden} | (PLAIN_PYTEST if case.golden else {})
        self.confinement = self._enclosure.confinement()

    def prepare(self, commit: str, timeout: float, history: bool = True) -> None:
        self.clone(commit, history)
        self.set_up(timeout)

    def clone(self, commit: str, history: bool) -> None:
        case, enclosure = self.case, self._enclosure
        try:
            self.gaps = list(checkout.clone(case.repo, commit, self.repo, *(() if history else (1,))))
        except subprocess.CalledProcessError as error:
            raise NotReady(f"git could not clone the repository: {error.stderr.strip()[-300:]}") from None
        if case.golden:
            return
        if not case.setup_command:
            lent = borrow.borrow(self._lender, self.repo)
            enclosure.folders += lent
            # A package that was installed from git has the address that it came from, token and all.
            enclosure.closed += [
                path for folder in lent for depth in ("*", "*/*") for path in folder.glob(f"{depth}/.git")
            ]
        if case.in_place:
            self._carry(commit)

    def set_up(self, timeout: float, hosts: Collection[str] | None = None) -> None:
        """The set-up command reaches only these `hosts`, or with None the caller's whole network."""
        case, enclosure = self.case, self._enclosure
        if case.golden:
            return
        if case.setup_command and hosts is not None and self.confinement.bwrap:
            self._install_from(hosts, case.setup_command, timeout)
        elif case.setup_command:
            self._install(case.setup_command, timeout)
        for environment in self.repo.glob("*/pyvenv.cfg"):
            # Nothing of the workspace, where the repository's code could put a link in a part's place.
            parts = toolchains.installation(environment.parent.resolve())
            enclosure.folders += [part for part in parts if not part.is_relative_to(self.workspace.root)]
            # Otherwise `uv run` would try to bring it up to date, with no network.
            enclosure.variables["UV_NO_SYNC"] = "1"
        self.confinement = enclosure.confinement()
        self._import_from_clone()

    def _carry(self, commit: str) -> None:
        case = self.case
        try:
            carried = carry.carry(case.repo, self.repo, dependencies=bool(case.setup_command))
        except OSError as error:
            raise NotReady(f"the checkout could not be copied: {error}") from None
        self._enclosure.alias = case.repo
        if carried.copied and commit != resolve_commit(case.repo, "HEAD"):
            self.stale = (
                f"--in-place gave {commit[:10]} the checkout's own {some(carried.copied)}, which may be the cause"
            )
        if names := carried.left_out:
            listed = ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")
            self.notes.append(
                f"Left out of the clone, in case they hold a secret: {listed}. "
                f"If the tests need one, name it in {toolchains.READABLE}."
            )

    def _install(self, command: str, timeout: float, proxy: str | None = None, fence: Sequence[str] = ()) -> None:
        """It usually installs packages, so it alone has a network, with the caller's certificates."""
        words = [*fence, *sandbox.command_line(self._enclosure.confinement(_certificates()), network=True)]
        variables = network(None) | dict(self._passed) | self._enclosure.variables | (network(proxy) if proxy else {})
        done = run_command(
            [*words, "bash", "-c", self._enclosure.linking() + command], self.workspace, variables, timeout
        )
        if done.exit_code != 0:
            said = done.output.strip()[-300:] or f"exit code {done.exit_code}"
            cure = " It can write only in the clone, so install there." if "ead-only file system" in done.output else ""
            raise SetUpFailed(f"the set-up command failed: {said}{cure}")

    def _install_from(self, hosts: Collection[str], command: str, timeout: float) -> None:
        """In its usual sandbox, inside one whose only way out is our proxy."""
        root, readable = self.workspace.root, self._enclosure.confinement(_certificates()).readable
        kept = [Path(path) for path in (sys.executable, os.path.realpath(sys.executable), *readable)]
        with Tunnels(hosts) as proxy, no_route([proxy.port], root, []) as hand_out:
            try:
                fence = [*sandbox.around_a_program(root, kept), *hand_out]
                self._install(command, timeout, proxy.url, fence)
            finally:
                # Even if it succeeds, since it may have gone on without a package.
                if proxy.unreachable or proxy.refused:
                    flags = " ".join(f"--allowed-host {host.removesuffix(':443')}" for host in sorted(proxy.refused))
                    raise NotReady(proxy.unreachable or f"the set-up command needs {flags}")

    def _import_from_clone(self) -> None:
        """An editable install points at the caller's working tree, so put the clone's copy of it on PYTHONPATH."""
        variables = self._enclosure.variables
        if python := borrow.python_of(self.case.test_command, self.repo, variables["PATH"]):
            asked = self.run(f"cd && {shlex.join([python, '-c', borrow.WHERE_IMPORTS_GO])}", timeout=30)
            if folders := borrow.editable_folders(asked.output, self._lender, self.repo):
                also = filter(None, [self._passed.get("PYTHONPATH")])
                # First by relative paths, so that in an agent's copy of the clone, the tests import that copy.
                relative = [folder.relative_to(self.repo) for folder in folders]
                variables["PYTHONPATH"] = os.pathsep.join(map(str, [*relative, *folders, *also]))
                self.confinement = self._enclosure.confinement()
                if not self.case.setup_command:
                    self.notes.append("The project is installed in editable mode, so PYTHONPATH leads to the clone.")

    def run(self, command: str, timeout: float) -> Command:
        """In our own sandbox, with no network."""
        inside = ["bash", "-c", f". {shlex.quote(str(self.confinement.startup))}; {command}"]
        words = [*sandbox.command_line(self.confinement, network=False), *inside]
        return run_command(words, self.workspace, self._passed, timeout)

    def run_tests(self, timeout: float) -> SuiteRun:
        temporary = Path(self._enclosure.variables["TMPDIR"])
        return run_suite(self.run, self.case.test_command, self.repo, temporary, timeout)

    @contextmanager
    def without_stubs(self) -> Iterator[None]:
        """An SDK's sandbox guards a path that does not exist by making it, empty, and may leave it behind."""

        def entries() -> set[Path]:
            return {*self.repo.glob(".*"), *self.repo.glob(".git/*")}

        before = entries()
        try:
            yield
        finally:
            for stub in entries() - before:
                # A link that the tests left could lead anywhere.
                if stub.parent.resolve() == stub.parent:
                    _remove_if_empty(stub)


def _certificates() -> list[Path]:
    return list(map(Path, pick(os.environ, *CERTIFICATES).values()))


def _remove_if_empty(path: Path) -> None:
    with suppress(OSError):
        if path.is_symlink():
            return
        if path.is_dir():
            for child in path.iterdir():
                _remove_if_empty(child)
            path.rmdir()
        elif not path.stat().st_size:
            path.unlink()


@contextmanager
def clean_site(case: Case, commit: str, passed: Mapping[str, str], timeout: float) -> Iterator[Site]:
    """A new clone for one run of our own, so that no build output or state is carried over."""
    with Workspace(own_python=case.golden) as workspace:
        site = Site(case, workspace, passed)
        site.prepare(commit, timeout, history=False)
        yield site
