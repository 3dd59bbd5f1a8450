"""What tests may read of the caller's machine: the system, and the toolchains and package caches. Nothing else."""

import os
import pwd
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

#: More folders that tests may read, separated as in PATH.
READABLE = "BAKEOFF_READABLE"
SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/sys", "/nix/store", "/snap")
#: A folder with one of these holds a language's installation or a virtual environment, and is needed whole.
_INSTALLATION_MARKS = ("pyvenv.cfg", "conda-meta", "lib/python3*/os.py", "include/node", "go.env", "lib/modules")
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
    _Store("GOMODCACHE", "go/pkg/mod", is_cache=True),
    _Store("CARGO_HOME", ".cargo", ("registry/index", "registry/cache", "git/db"), is_cache=True, linked=True),
    _Store(None, ".m2/repository", is_cache=True),
)


@dataclass
class Lent:
    """Folders to read, the variables that lead tools to them, and links to make in the run's own home."""

    folders: list[Path] = field(default_factory=list)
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
    for entry in dict.fromkeys(map(Path, filter(os.path.isabs, path.split(os.pathsep)))):
        if checkout is None or not entry.is_relative_to(checkout):
            lent.folders += _needed_by_programs_in(entry)
        elif entry.resolve().is_relative_to(checkout):
            lent.folders += [entry, *installation(entry.parent)]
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


def installation(prefix: Path) -> Iterator[Path]:
    """The folder, if a language is installed in it; and for a virtual environment, the Python that it was made from."""
    if any(any(prefix.glob(mark)) for mark in _INSTALLATION_MARKS):
        yield prefix
        python = prefix / "bin/python"
        if python.is_symlink():
            named = Path(os.path.normpath(python.parent / python.readlink()))
            bases = {named.parent.parent, python.resolve().parent.parent} - {prefix}
            yield from (base for base in bases if any(base.glob("lib/python3*/os.py")))


def readable(folders: Iterable[Path], private: Iterable[Path]) -> list[Path]:
    """The system, those of `folders` that would not give a `private` one away, and what the user has added."""
    guarded = [*private, *(home / ".local" for home in homes())]
    safe = [folder for folder in folders if not any(path.is_relative_to(folder.resolve()) for path in guarded)]
    spellings = {spelling for path in (*safe, *added()) for spelling in (Path(os.path.normpath(path)), path.resolve())}
    return [path for path in (*map(Path, SYSTEM), *sorted(spellings)) if path.exists()]


def added() -> list[Path]:
    return [Path(entry).expanduser().absolute() for entry in os.environ.get(READABLE, "").split(os.pathsep) if entry]


def hidden(private: Iterable[Path], kept: list[Path]) -> Iterator[Path]:
    """Of a private folder inside the system's, such as /usr/src/app: all that leads to nothing `kept`."""

    def leaves(path: Path) -> Iterator[Path]:
        if not any(wanted.is_relative_to(path) for wanted in kept):
            yield path
        elif path not in kept:
            for child in path.iterdir():
                yield from () if child.is_symlink() else leaves(child)

    for folder in private:
        if _in_system(folder) and folder.exists():
            yield from leaves(folder)


def outermost(paths: list[Path]) -> list[Path]:
    return [path for path in dict.fromkeys(paths) if not any(parent in paths for parent in path.parents)]


def _in_system(path: Path) -> bool:
    return any(path.is_relative_to(folder) for folder in SYSTEM)
