"""What a folder that commands may read keeps to itself.

The starters hold these very lines, so this file imports nothing else of bakeoff's than they hold too.
"""

import os
from collections.abc import Collection
from pathlib import Path

from .masking import mask

# Both go by the folder's name. A bundler's cache holds the variables that it built in.
ALWAYS_WITHHELD = {
    "node_modules": ".cache .vite",
    "opt": "*/.env* */.netrc */etc/conda/activate.d */envs/*/etc/conda/activate.d",
    "usr": "src/*/.env* src/*/.netrc",
}
WITHHELD_WITH_A_SECRET = {
    "bin": "*[Aa]ctivate*",
    "etc": "environment profile profile.d/* *bashrc pip.conf xdg/pip/* *npmrc uv/* conda/*condarc maven/settings.xml",
    "opt": "*/bin/*[Aa]ctivate* */pip.conf */.condarc */.npmrc */etc/npmrc */.git/config",
    "usr": "etc/npmrc local/etc/npmrc src/*/.npmrc src/*/.git/config",
    ".pyenv": "versions/*/envs/*/bin/*[Aa]ctivate* versions/*/envs/*/pip.conf",
    ".rbenv": "vars",
}


def withheld(folder: Path) -> list[Path]:
    def found(patterns: dict[str, str]) -> list[Path]:
        return [path for pattern in patterns.get(folder.name, "").split() for path in folder.glob(pattern)]

    files = (file for file in found(WITHHELD_WITH_A_SECRET) if os.access(file, os.R_OK) and file.is_file())
    # A self-hosted runner of GitHub's has its own key there, and the files of other jobs.
    runners = [mark.parent for mark in found({"opt": "*/.runner"})]
    return [
        *found(ALWAYS_WITHHELD),
        *runners,
        *(file for file in files if mask(text := file.read_text("latin-1")) != text),
    ]


def all_but(kept: Collection[Path], path: Path) -> list[Path]:
    """The parts of a path that lead to nothing which is kept. Codex can't hide a file below a folder that it hides."""
    if not any(folder.is_relative_to(path) for folder in kept):
        return [path]
    children = () if path in kept else (child for child in path.iterdir() if not child.is_symlink())
    return [part for child in children for part in all_but(kept, child)]
