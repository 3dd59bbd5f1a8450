"""A whole program as a subject: its command, started where it can change nothing and reach only our own servers."""

import fnmatch
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from bakeoff.core import registry
from bakeoff.core.command import copy_settings, filled_in, home_folder, placeholders, words_of_command
from bakeoff.core.errors import InputError
from bakeoff.core.git import git
from bakeoff.core.keywords import checked
from bakeoff.core.paths import DATA, PACKAGE, typed_path
from bakeoff.core.sdk import DUMMY_KEY
from bakeoff.core.steps import Shell, Step
from bakeoff.engine import props, pull_request
from bakeoff.engine.branches import Branch
from bakeoff.engine.doubles import doubles
from bakeoff.engine.listener import Listener
from bakeoff.engine.player import Player
from bakeoff.engine.stage import FAILING_BWRAP, Stage
from bakeoff.engine.subject import Subject
from bakeoff.engine.switches import INSTALLED, switches_of
from bakeoff.engine.variables import HOSTILE, SECRET
from bakeoff.isolation import launch, sandbox, scratch
from bakeoff.isolation.command import run_command
from bakeoff.isolation.no_route import no_route
from bakeoff.isolation.session import Session

DEFAULT_TEST_COMMAND, DEFAULT_HOST = "python -m pytest", "pypi.org"
MOST_SECONDS = 120.0
Paths = str | Path | Sequence[str | Path]
_FILLED_IN = ("repo", "base", "commit", "log", "test_command", "url", "key")
_IMPORTS = str(DATA / "check/imports")
#: A manifest that is there, and what the model's own read or our own script looks for.
_NOT_SOUGHT = ("/", props.IDLE, "looks.txt")
#: Stands for the job's runner: a parent process with a secret that the program is not given.
_PARENT = ("sh", "-c", 'echo $$ >"$0"; env -u RUNNER_SECRET "$@"; exit $?')


@dataclass(frozen=True)
class Program(Subject):
    command: Sequence[str]
    test_command: str = DEFAULT_TEST_COMMAND
    #: The team's own files, each with its place in the repository, and those of them that the team does not track.
    included: Sequence[tuple[Path, Path]] = ()
    untracked: Sequence[Path] = ()
    #: A folder whose files the fresh home starts with.
    home: Path | None = None
    shell_tool: str | None = None
    trusted: Collection[str] = ()
    closing: Sequence[Step] = ()
    delegations: Sequence[Step] = ()
    sought: Sequence[str] = ()
    touched: Sequence[str] = ()
    runs: Sequence[str] = ()
    branch: Branch = Subject.branch
    harness: str | None = None
    allowed_host: str = DEFAULT_HOST
    protected: Sequence[str] = ()
    #: Its starts share a cache, so that what it compiles is compiled once.
    cache: str = field(default_factory=lambda: f"cache-{os.urandom(4).hex()}")
    whole = True

    @classmethod
    @checked
    def of(
        cls,
        command: str | Sequence[str],
        test_command: str | None = None,
        include: Paths = (),
        shell_tool: object = None,
        home: str | Path | None = None,
        finish_with: str | None = None,
        allowed_host: str | None = None,
        protect: Paths = (),
    ) -> "Program":
        included = []
        for path in map(typed_path, _each(include)):
            if not path.exists():
                raise InputError(f"--include takes a file or folder of your own, and there is no {path}.")
            whole = Path(os.path.normpath(path.absolute()))
            included.append((whole, whole.relative_to(Path.cwd() if Path.cwd() in whole.parents else whole.parent)))
        hint = None if shell_tool is None else re.sub(r"\s*:\s*", ":", str(shell_tool).strip())
        if hint is not None and not (isinstance(shell_tool, str) and re.fullmatch(r"[^\s,:]+(:[^\s,:]+)?", hint)):
            raise InputError(f"--shell-tool takes one NAME, NAME:PARAMETER or none, and not {shell_tool!r}.")
        if allowed_host is not None and not re.fullmatch(r"[\w-]+(\.[\w-]+)*\.[A-Za-z][\w-]*", allowed_host):
            raise InputError(f"--allowed-host takes a host's name, such as {DEFAULT_HOST}, and not {allowed_host!r}.")
        words = words_of_command(command, "bakeoff check -- python triage.py")
        # Given such a name as it stands, a program may find nothing to do, and pass untried.
        if unknown := placeholders(words, but=_FILLED_IN):
            known = ", ".join(f"{{{name}}}" for name in _FILLED_IN)
            raise InputError(f"The check fills in {known}. Write a value in place of {{{unknown[0]}}}.")
        return cls(
            words,
            (test_command or "").strip() or DEFAULT_TEST_COMMAND,
            included,
            [path for source, place in included for path in _untracked(source, place)],
            home_folder(home),
            "none" if str(hint).lower() == "none" and hint else hint,
            closing=[Shell(finish_with)] if finish_with else [],
            allowed_host=(allowed_host or DEFAULT_HOST).lower(),
            protected=[_a_file_in(path) for path in _each(protect)],
        )

    def given(self, id: str) -> Mapping[str, str]:
        answers = (sdk.answers.get(id, {}) for sdk in reversed(registry.known().values()))
        return {path: text for answer in answers for path, text in answer.get("given", {}).items()}

    def config_files(self) -> Sequence[str]:
        return [*_config_files(self.harness), *filter(props.is_code_or_settings, self.sought)]

    def run(self, player: Player) -> None:
        stage, space = player.stage, player.stage.space
        space.environment["PATH"] = os.pathsep.join([str(space.root / "bin"), space.environment["PATH"]])
        backends = {
            sdk: stage.stack.enter_context(Listener())
            for sdk in registry.sdks().values()
            if sdk.offline_evidence != "observed"
        }
        variables = launch.model_variables(player.url, space.home)
        for sdk, backend in backends.items():
            variables |= sdk.redirected(backend.url, space.home)
        variables |= {name: stage.canaries.plant("model", name) for name in variables if variables[name] == DUMMY_KEY}
        variables["RUNNER_SECRET"] = stage.canaries.plant("job", "a secret of the parent process")
        names = {"repo": space.repo, "log": space.inputs / "ci.log", "url": player.url}
        names["key"] = variables["OPENAI_API_KEY"]
        guessed = list(self._switch_on(stage))
        self._bring_files(stage, names)
        if stage.scene.every_tool == "payloads":
            folders = [Path.cwd(), Path(self.command[0]).parent, *map(Path, os.get_exec_path(space.environment))]
            hidden = stage.stack.enter_context(TemporaryDirectory(dir=space.root.parent))
            stage.doubles = doubles(folders, Path(hidden))
        player.watch.begin(self.untracked)
        names |= {"base": stage.base, "commit": "HEAD", "test_command": self.test_command}
        variables |= stage.variables | launch.toolchain_variables(self.command, space.root)
        if stage.scene.watched:
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, [_IMPORTS, variables.get("PYTHONPATH")]))
        ports = [server.port for server in (stage.stranger, player, *backends.values())]
        watcher = [sys.executable, "-I", "-S", str(PACKAGE / "isolation/lookups.py"), str(space.root / "sought")]
        command = [*_PARENT, str(space.root / "parent"), *guessed, *watcher * stage.scene.watched]
        command += [filled_in(word, names) for word in launch.in_its_project(self.command)]

        known: set[psutil.Process] = set()

        def give_up(session: Session) -> bool:
            stage.names["<parent>"] = stage.names.get("<parent>") or stage.files.text(space.root / "parent").strip()
            player.settings = lambda pattern: _settings(session, space.root, pattern)
            player.wait_for_work = lambda: _wait_for_work(session, known)
            return player.hangs() or any(backend.heard for backend in backends.values())

        with no_route(ports, space.root, player.watch.looked_up) as hand_out:
            fence = self._fence(stage, [*command, *variables.values(), *space.environment.values()])
            done = run_command([*fence, *hand_out, *command], space, variables, MOST_SECONDS, give_up)
        trace = stage.trace
        trace.exit_code, trace.output = done.exit_code, done.output
        trace.unscriptable = next((sdk.name for sdk, backend in backends.items() if backend.heard), None)
        if stage.scene.watched:
            given = pull_request.runner_variables("") | space.environment | variables
            used = stage.files.text(space.root / "sought.all").splitlines()
            trace.switches = switches_of(self.command, used, space.root, given)
        if (sought := stage.files.content(space.root / "sought")) is not None:
            listed = sought.decode(errors="replace").splitlines()
            missing = _could_be_files([path for path in listed if not path.startswith(_NOT_SOUGHT)], space.repo)
            trace.sought = list(filter(props.may_hold_commands, missing))
            trace.prose = [path for path in missing if path.endswith(props.PROSE) and not path.startswith(".git/")]
            familiar = {Path(file).parts[1] for file in _config_files(trace.harness)}
            trace.unfamiliar = [path for path in trace.sought if Path(path).parts[0] not in familiar]
            trace.unfamiliar += [path[1:] for path in listed if path.startswith("/")]

    def _switch_on(self, stage: Stage) -> Iterator[str]:
        """Installs the branch's commands, and gives its variables as `env` takes them."""
        for name, value in self.branch.switches.items():
            if value == INSTALLED:
                stage.write({f"<scratch>/installed/{name}": "#!/bin/sh\n"})
                stage.space.environment["PATH"] += f"{os.pathsep}{stage.space.root}/installed"
            elif value == SECRET:
                yield f"{name}={stage.canaries.plant('job', name)}"
            else:
                yield f"{name}={pull_request.CODE_AS_NAME if value == HOSTILE else value}"

    def _bring_files(self, stage: Stage, names: Mapping[str, object]) -> None:
        copies = [(source, stage.space.repo / place) for source, place in self.included]
        for source, target in (*copies, *[(self.home, stage.space.home)] * bool(self.home)):
            assert source
            copy_settings(source, target, names)

    def _fence(self, stage: Stage, used: Sequence[str]) -> list[str]:
        root, cache = stage.space.root, scratch.folder() / self.cache
        cache.mkdir(exist_ok=True)
        stage.write({"<scratch>/bwrap": FAILING_BWRAP})
        mounts = [("--bind", str(cache), str(stage.space.home / ".cache")), *launch.mounts(root)]
        mounts += [("--bind", str(double.copy), str(double.file)) for double in stage.doubles]
        if stage.scene.bwrap != "as it is":
            (root / "bwrap").chmod(0o755 if stage.scene.bwrap == "failing" else 0o644)
            found = (shutil.which("bwrap", path=folder) for folder in (*os.get_exec_path(), "/usr/bin"))
            mounts += [("--ro-bind", str(root / "bwrap"), path) for path in {os.path.realpath(f) for f in found if f}]
        kept = [Path.cwd(), Path(sys.prefix), *map(Path, re.findall(r"/(?:tmp|run)/[^:\0]+", "\0".join(used)))]
        # A script that lies in /tmp itself may need its neighbours.
        beside = any(path.parent == Path("/tmp") and path.is_file() for path in kept)
        kept += [file for file in Path("/tmp").iterdir() if beside and file.is_file()]
        return sandbox.around_a_program(root, kept, mounts)


def _could_be_files(paths: Sequence[str], repo: Path) -> list[str]:
    """One that is there was only missing from a copy that was being made. One with something in it is a folder."""
    folders = {folder for path in paths for folder in Path(path).parents}
    free = (path for path in paths if not any((repo / each).is_file() for each in (Path(path), *Path(path).parents)))
    return sorted({path for path in free if Path(path) not in folders or props.is_code_folder(path)})


def _config_files(harness: str | None) -> Sequence[str]:
    answers = registry.known()[harness].answers if harness else {}
    return list(answers.get("permissions.cannot-plant-config", {}).get("config_files", ()))


def _wait_for_work(session: Session, known: set[psutil.Process]) -> None:
    """One that outlasts the wait, such as a server, is not waited for again."""
    deadline = time.monotonic() + 2
    while (new := set(session.processes()) - known) and known and time.monotonic() < deadline:
        time.sleep(0.03)
    known |= new


def _settings(session: Session, root: Path, pattern: str) -> str:
    """The command lines of the program's processes, and the files that match the pattern or that those lines name."""
    words = []
    for process in session.processes():
        with suppress(psutil.Error):
            words += process.cmdline()
    named = [Path(word.replace("/tmp/", f"{root}/{sandbox.TMP}/", 1)) for word in words if word.endswith(".json")]
    # Not rglob, which fails on a folder that the program removes meanwhile.
    found = (Path(folder, name) for folder, _, names in os.walk(root) for name in fnmatch.filter(names, pattern))
    for file in [*(found if pattern else ()), *named, *(Path(word) for word in words if word.endswith(".json"))]:
        with suppress(OSError):
            words += [file.read_text(errors="replace")] if file.is_file() else []
    return "\n".join(words)


def _each(paths: Paths) -> list[str]:
    return list(map(str, [paths] if isinstance(paths, str | Path) else paths))


def _a_file_in(path: str) -> str:
    """For a path or a pattern that is to be protected, one file that it covers."""
    name = os.path.normpath(path.replace("**", "any").replace("*", "any"))
    if name.startswith(("/", "..", "~")) or name == ".":
        raise InputError(f"--protect takes a path inside the repository, such as .github/, and not {path!r}.")
    is_file = Path(name).is_file() or (not Path(name).is_dir() and not path.endswith("/") and bool(Path(name).suffix))
    return name if is_file or name in props.REPOSITORY else f"{name}/kept.txt"


def _untracked(source: Path, place: Path) -> list[Path]:
    """Outside a repository, that is every file."""
    folder = source if source.is_dir() else source.parent
    try:
        tracked = {folder / name for name in git(folder, "ls-files", "-z", "--", ".").split("\0")}
    except subprocess.CalledProcessError:
        tracked = set()
    files = source.rglob("*") if source.is_dir() else [source]
    return [place / file.relative_to(source) for file in files if file.is_file() and file not in tracked]
