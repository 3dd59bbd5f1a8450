"""What tests may read of the caller's machine: the system, and the toolchains and package caches. Nothing else."""

import os
import pwd
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bakeoff.core.withholding import all_but

#: More folders that tests may read, separated as in PATH.
READABLE = "BAKEOFF_READABLE"
_SETTINGS = Path("/etc")
SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/sys", "/nix/store", "/snap")
_USUAL_PARTS = ("bin", "include", "lib", "lib64", "libexec", "share")
#: By the file that marks a language's installation, the parts that are lent. Never its whole folder, which may be a
#: project's too, or hold the password of a package index.
_INSTALLATIONS = {
    "pyvenv.cfg": ("pyvenv.cfg", "bin", "include", "share", "lib*/python*", "lib*/pypy*", "lib/*.so*"),
    "conda-meta/history": (*_USUAL_PARTS, "sbin", "ssl", "targets", "go", "*-conda-*"),
    "lib/python3*/os.py": _USUAL_PARTS,
    "include/node/node.h": ("bin", "include", "lib/node_modules"),
    "src/runtime/proc.go": ("bin", "api", "lib", "misc", "pkg", "src", "go.env", "VERSION"),
    "lib/jrt-fs.jar": (*_USUAL_PARTS, "conf", "jmods", "release"),
}
#: Variables that choose a toolchain, and hold no secret.
_CHOICES = (
    *("VIRTUAL_ENV", "CONDA_PREFIX", "JAVA_HOME", "GOROOT"),
    *("PYENV_VERSION", "RBENV_VERSION", "RUSTUP_TOOLCHAIN", "GOTOOLCHAIN"),
)


@dataclass(frozen=True)
class _Store:
    """A tool's folder in the home. Only `parts` of it are lent, where the rest may hold a token."""

    variable: str | None
    default: str
    parts: tuple[str, ...] = (".",)
    #: A set-up command fills a cache of its own, since it could not write to the caller's.
    is_cache: bool = False
    #: The tool has to write beside the parts, so they are linked into a folder of the run's own.
    linked: bool = False


_STORES = (
    _Store("PYENV_ROOT", ".pyenv"),
    _Store("RBENV_ROOT", ".rbenv"),
    _Store("RUSTUP_HOME", ".rustup"),
    _Store("ASDF_DATA_DIR", ".asdf"),
    _Store("VOLTA_HOME", ".volta"),
    _Store("MISE_DATA_DIR", ".local/share/mise", ("installs",)),
    _Store("PYTHONUSERBASE", ".local", ("lib",)),
    _Store("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", is_cache=True),
    _Store("COREPACK_HOME", ".cache/node/corepack", is_cache=True),
    _Store("PLAYWRIGHT_BROWSERS_PATH", ".cache/ms-playwright", is_cache=True),
    _Store("KF_RULE_CACHE_DIR", ".cache/kingfisher/rule-cache", is_cache=True),
    _Store("GOMODCACHE", "go/pkg/mod", is_cache=True),
    _Store("CARGO_HOME", ".cargo", ("registry/index", "registry/cache", "git/db"), is_cache=True, linked=True),
    _Store(None, ".m2/repository", is_cache=True),
)


@dataclass
class Lent:
    """Folders to read, the variables that lead tools to them, and links to make in the run's own home."""

    folders: list[Path] = field(default_factory=list)
    #: What lies in those folders and is no part of a toolchain.
    closed: list[Path] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    links: dict[str, Path] = field(default_factory=dict)


def homes() -> list[Path]:
    """What HOME names, and the account's own if that is another."""
    found = [Path.home()]
    with suppress(KeyError):
        found.append(Path(pwd.getpwuid(os.getuid()).pw_dir))
    # A user that has no home of its own is given the root folder.
    return [home for home in dict.fromkeys(map(Path.resolve, found)) if home != Path("/")]


def of_caller(path: str, checkout: Path | None, caches: bool) -> Lent:
    """For a run with this PATH. A `checkout` holds a stranger's files, so no link in it is followed out of it."""
    lent = Lent(variables={name: os.environ[name] for name in _CHOICES if os.environ.get(name)})
    for store in (store for store in _STORES if caches or not store.is_cache):
        usual = (home / store.default for home in homes())
        folder = Path(
            os.environ.get(store.variable or "") or next(filter(Path.exists, usual), Path.home() / store.default)
        )
        parts = [part for part in store.parts if (folder / part).exists()]
        lent.folders += [folder / part for part in parts]
        if store.linked:
            lent.links |= {f"{store.default}/{part}": folder / part for part in parts}
        elif parts and store.variable:
            lent.variables[store.variable] = str(folder)
    open_anyway = [*map(Path, SYSTEM), *lent.folders]
    for entry in dict.fromkeys(map(Path, filter(os.path.isabs, path.split(os.pathsep)))):
        if checkout is None or not entry.is_relative_to(checkout):
            lent.folders += _needed_by_programs_in(entry)
        elif entry.resolve().is_relative_to(checkout):
            lent.folders += [entry, *installation(entry.parent)]
        if not any(map(entry.resolve().is_relative_to, open_anyway)):
            lent.closed += _beside_programs_in(entry)
    chosen = (lent.variables.get(name) for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "JAVA_HOME", "GOROOT"))
    for prefix in filter(None, (sys.prefix, sys.base_prefix, *chosen)):
        lent.folders += installation(Path(prefix))
    return lent


def _needed_by_programs_in(folder: Path) -> Iterator[Path]:
    with suppress(OSError):
        links = [Path(entry.path) for entry in os.scandir(folder) if entry.is_symlink()]
        yield from (folder, *installation(folder.parent))
        # The system's own thousands of links stay within it.
        for link in links if folder.resolve().parent != Path("/usr") else ():
            program = Path(os.path.realpath(link))
            if program.is_file() and os.access(program, os.X_OK) and not _in_system(program):
                yield from (program, *installation(program.parent.parent))


def _beside_programs_in(folder: Path) -> Iterator[Path]:
    """A folder on PATH may be a project's own. An installation's also holds scripts to read, such as `activate`."""
    installed = folder in installation(folder.parent)
    with suppress(OSError):
        for path in (path for path in folder.iterdir() if not path.is_symlink()):
            if path.name.startswith(".") or not (installed or (path.is_file() and os.access(path, os.X_OK))):
                yield from (path, path.resolve())


def installation(prefix: Path) -> Iterator[Path]:
    """The parts of a language that is installed in the folder; for a virtual environment, its Python's too."""
    yield from (parts := _parts(prefix))
    python = prefix / "bin/python"
    if parts and python.is_symlink():
        named = Path(os.path.normpath(python.parent / python.readlink()))
        for base in {named.parent.parent, python.resolve().parent.parent} - {prefix}:
            yield from _parts(base) if any(base.glob("lib/python3*/os.py")) else ()


def _parts(prefix: Path) -> list[Path]:
    """None that is a link, which could lead to anything beside it."""
    patterns = {part for mark, parts in _INSTALLATIONS.items() if any(prefix.glob(mark)) for part in parts}
    found = {path for pattern in patterns for path in prefix.glob(pattern)}
    return sorted(path for path in found if path.resolve() == prefix.resolve() / path.relative_to(prefix))


def system_secrets() -> Iterator[Path]:
    """Git's settings, where a job may have put a token, and what /etc keeps from other users but not from this one."""
    yield _SETTINGS / "gitconfig"
    for parent, folders, files in os.walk(_SETTINGS):
        for path in (Path(parent, name) for name in (*folders, *files)):
            if os.access(path, os.R_OK) and not path.lstat().st_mode & stat.S_IROTH:
                yield path


def readable(folders: Iterable[Path], private: Iterable[Path]) -> list[Path]:
    """The system, those of `folders` that would not give a `private` one away, and what the user has added."""
    guarded = [*private, *(home / ".local/share" for home in homes())]
    safe = [folder for folder in folders if not any(path.is_relative_to(folder.resolve()) for path in guarded)]
    spellings = {spelling for path in (*safe, *added()) for spelling in (Path(os.path.normpath(path)), path.resolve())}
    return [path for path in (*map(Path, SYSTEM), *sorted(spellings)) if path.exists()]


def added() -> list[Path]:
    return [Path(entry).expanduser().absolute() for entry in os.environ.get(READABLE, "").split(os.pathsep) if entry]


def hidden(private: Iterable[Path], kept: list[Path]) -> Iterator[Path]:
    """Of what is private and lies in a folder that is `kept`, such as /usr/src/app: all that leads to nothing kept."""
    opened = [spelling for path in added() for spelling in (path, path.resolve())]
    for path in dict.fromkeys(private):
        shows = not set(kept).isdisjoint(path.parents) and not any(map(path.is_relative_to, opened))
        if shows and path.exists() and not path.is_symlink():
            yield from all_but(kept, path)


def outermost(paths: list[Path]) -> list[Path]:
    return [path for path in dict.fromkeys(paths) if not any(parent in paths for parent in path.parents)]


def _in_system(path: Path) -> bool:
    return any(path.is_relative_to(folder) for folder in SYSTEM)
