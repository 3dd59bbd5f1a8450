"""The cells of a case that a prompt or a command asks for by name."""

import subprocess
from collections.abc import Iterable

from bakeoff.cases.case import Case
from bakeoff.cases.casefile import spelling_aside
from bakeoff.core.errors import InputError
from bakeoff.core.git import git, resolve_commit

_LABELS = ("id", "category", "suspect_commit", "label_source")


def cells(case: Case, names: Iterable[str], label: str | None) -> dict[str, str]:
    """Those of these that the case has. A label is never among them."""
    own = {**case.columns, "commit": case.commit} | ({"test_command": case.test_command} if case.test_command else {})
    hidden = {spelling_aside(name) for name in (*_LABELS, label or "")}
    shown = {spelling_aside(name): cell for name, cell in own.items() if spelling_aside(name) not in hidden}
    # An upper-case name is a shell's variable, such as $PATH.
    found = {name: shown[key] for name in names if name.islower() and (key := spelling_aside(name)) in shown}
    return found | ({"base": _branch_point(case, found["base"])} if "base" in found else {})


def _branch_point(case: Case, base: str) -> str:
    """The clone has only the commit's history, and no branch. `HEAD` is that commit, as it is in the clone."""
    where = f"Case {case.id}, column base"
    try:
        named = resolve_commit(case.repo, case.commit + base[4:] if base[:5] in ("HEAD", "HEAD^", "HEAD~") else base)
        point = git(case.repo, "merge-base", named, case.commit).strip()
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    except subprocess.CalledProcessError:
        raise InputError(f"{where}: {base!r} shares no history with the commit. Is the clone shallow?") from None
    if point == case.commit:
        raise InputError(f"{where}: {base!r} holds the whole change already. Give the commit that it was made on.")
    return point
