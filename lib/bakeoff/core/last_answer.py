"""The files that say how a command last ended, which a CI job publishes or acts on whatever the exit code.

They are removed before a new run can be refused or interrupted, so that an old answer is never taken for its own.
"""

import os
from pathlib import Path

from bakeoff.core.paths import typed_path

_IN_THE_FOLDER = {"triage": ("triage.json",), "check": ("check.json", "check.html", "check.xml", "check.sarif")}


def files(command: str, folder: str | Path | None, *others: str | Path | None) -> list[Path]:
    named = [*(Path(folder or "", name) for name in _IN_THE_FOLDER.get(command, ())), *filter(None, others)]
    return list(filter(os.path.isfile, map(typed_path, named)))


def withdraw(command: str, folder: str | Path | None, *others: str | Path | None) -> None:
    for file in files(command, folder, *others):
        file.unlink()
