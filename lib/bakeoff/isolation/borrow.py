"""Dependencies that git does not track, lent to a clone from the caller's checkout."""

import json
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bakeoff.core.git import git
from bakeoff.isolation import toolchains

#: Written at install or build time, but not from the code, so they are the same at any commit.
_GENERATED = ("_version.py", "version.py", "Cargo.lock", "uv.lock")
#: Tools write here, so each run has its own.
_SCRATCH_IN_MODULES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")

#: Asked of the tests' own Python. It reads the .pth files itself, because Python drops a folder that it can't see.
WHERE_IMPORTS_GO = """
import glob, json, os, sys
lists = [name for folder in sys.path[1:] for name in glob.glob(os.path.join(glob.escape(folder), "*.pth"))]
folders = [os.path.join(os.path.dirname(n), line.strip()) for n in lists for line in open(n, errors="replace")]
finders = [module for name, module in sys.modules.items() if name.startswith("__editable__")]
folders += [os.path.dirname(path) for finder in finders for path in getattr(finder, "MAPPING", {}).values()]
print(json.dumps(folders))
"""


def borrow(checkout: Path, clone: Path) -> list[Path]:
    """Link or copy them into the clone, and give the caller's folders that the tests must now be able to read."""
    lent, names = list[Path](), []
    for name in untracked(checkout):
        theirs, ours = checkout / name, clone / name
        if ours.exists() or ours.is_symlink() or not (ours.parent.is_dir() and _really_in(ours.parent, clone)):
            continue
        if (theirs / "pyvenv.cfg").is_file():
            ours.symlink_to(theirs.resolve())
            lent += toolchains.installation(theirs.resolve())
        elif not _really_in(theirs, checkout):
            continue
        elif is_dependency(theirs):
            _link_packages(theirs, ours, checkout, clone)
            lent.append(theirs)
        elif theirs.name in _GENERATED and theirs.is_file():
            shutil.copyfile(theirs, ours)
        elif theirs.suffix == ".egg-info" and theirs.is_dir():
            shutil.copytree(theirs, ours, symlinks=True)
        else:
            continue
        names.append(name)
    if names:
        (clone / ".git/info").mkdir(exist_ok=True)
        (clone / ".git/info/exclude").write_text("".join(f"/{name}\n" for name in names), encoding="utf-8")
    return lent


def is_dependency(path: Path) -> bool:
    return (path / "pyvenv.cfg").is_file() or (path.name in ("node_modules", "vendor") and path.is_dir())


def untracked(checkout: Path) -> Iterator[str]:
    """Ignored or not, and a folder as one entry. A bare repository has none."""
    with suppress(subprocess.CalledProcessError):
        listed = git(checkout, "ls-files", "-z", "--others", "--directory")
        yield from (name.removesuffix("/") for name in listed.split("\0") if name)


def _really_in(path: Path, folder: Path) -> bool:
    return path.resolve().is_relative_to(folder)


def _link_packages(theirs: Path, ours: Path, checkout: Path, clone: Path) -> None:
    """Package by package, so that the folder is writable, and a workspace's own packages are the clone's."""
    ours.mkdir()
    for package in theirs.iterdir():
        target = package.resolve()
        if package.name in _SCRATCH_IN_MODULES:
            continue
        if package.name.startswith("@") and not package.is_symlink() and package.is_dir():
            _link_packages(package, ours / package.name, checkout, clone)
        elif package.is_symlink() and target.is_relative_to(checkout) and "node_modules" not in target.parts:
            (ours / package.name).symlink_to(_relative(clone / target.relative_to(checkout), ours, clone))
        else:
            (ours / package.name).symlink_to(package)


def _relative(target: Path, folder: Path, clone: Path) -> Path:
    """So that in a copy of the clone, the link leads into that copy."""
    return Path(*[".."] * len(folder.relative_to(clone).parts), target.relative_to(clone))


def python_of(test_command: str, clone: Path, path: str) -> str | None:
    """The Python beside the command's program, such as `pytest`; or else the project's own, or the first on PATH."""
    with suppress(ValueError, StopIteration):
        word = next(word for word in shlex.split(test_command) if "=" not in word)
        program = shutil.which(str(clone / word) if "/" in word else word, path=path)
        if program and Path(program).name.startswith("py"):
            return _python_in(str(Path(program).parent)) or _python_in(path)
    return _python_in(str(clone / ".venv/bin")) or _python_in(path)


def _python_in(path: str) -> str | None:
    return shutil.which("python", path=path) or shutil.which("python3", path=path)


def editable_folders(printed: str, checkout: Path, clone: Path) -> list[Path]:
    """From the output of `WHERE_IMPORTS_GO`: the clone's copy of each folder that an editable install points at."""
    try:
        folders = [Path(folder) for folder in json.loads(printed.splitlines()[-1])]
        found = [
            clone / folder.resolve().relative_to(root)
            for folder in folders
            for root in (clone, checkout)
            if folder.resolve().is_relative_to(root)
        ]
        return [folder for folder in dict.fromkeys(found) if "site-packages" not in folder.parts and folder.is_dir()]
    except (OSError, ValueError, TypeError, IndexError):
        return []
