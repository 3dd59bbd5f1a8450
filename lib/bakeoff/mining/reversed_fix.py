"""A regression made by undoing a fix, in a history of its own.

In the real history, the fix and its message would name the faulty lines. So this one starts from the files as they were
just after the fix, replays a few of the commits that followed under blank messages, and undoes the fix among them.
"""

import re
from dataclasses import replace

from bakeoff.cases.case import Case
from bakeoff.isolation import checkout
from bakeoff.isolation.host import remove_tree
from bakeoff.mining.runs import Runs, failures, passing
from bakeoff.mining.sheet import Sheet
from bakeoff.mining.store import Change, Store

_MOST_REPLAYED = 5
_SAYS_FIX = re.compile(r"\b(fix|bug|correct|repair|regress|crash)", re.IGNORECASE)


def case_id(fix: str) -> str:
    return f"reversed-{fix[:10]}"


def find(fix: str, parent: str, store: Store, runs: Runs, sheet: Sheet) -> Case | None:
    change = store.change(parent, fix)
    if not change.code or change.adds_code:
        return None
    if not (change.tests or _SAYS_FIX.search(store.git("log", "-1", "--format=%s", fix))):
        return None
    later = store.git("rev-list", "--ancestry-path", "--topo-order", "--reverse", f"{fix}..ci").split()
    # The commits that followed may break the tests themselves, or hide the fault.
    for replayed in dict.fromkeys([tuple(later[:_MOST_REPLAYED]), ()]):
        commits, suspect = _history(fix, parent, replayed, change, store)
        if suspect is None:
            return None
        head, before = commits[-1], commits[commits.index(suspect) - 1]
        broken = failures(runs.at(suspect, store.folder))
        if not (broken := broken and passing(broken, runs.at(before, store.folder))):
            return None
        # Twice on each side, so that chance is not taken for a fault.
        run = runs.again(head, store.folder)
        old = failures(runs.at(before, store.folder))
        if set(failures(run)) - set(old) == set(broken) and passing(broken, runs.again(before, store.folder)) == broken:
            break
    else:
        return None
    repo = sheet.folder / "repos" / case_id(fix)
    if repo.exists():
        remove_tree(repo)
    repo.mkdir(parents=True)
    list(checkout.clone(store.folder, head, repo))
    runs.save(run, log := sheet.log(case_id(fix)))
    source = f"reversed fix: {fix[:10]} was undone, in a history made for this case"
    case = replace(runs.blank, id=case_id(fix), repo=repo, commit=head, log=log, dependencies_from=runs.blank.repo)
    return replace(case, category="regression", suspect_commit=suspect, label_source=source)


def _history(
    fix: str, parent: str, later: tuple[str, ...], change: Change, store: Store
) -> tuple[list[str], str | None]:
    """Its commits, oldest first, and the one that undoes the fix."""
    # A changelog would describe the fix, and may be written after it. So no prose changes, from before the fix on.
    prose = sorted({name for commit in (fix, *later) for name in store.change(parent, commit).prose})
    trees: dict[str, str] = {}
    for commit in (fix, *later):
        tree = store.with_files(commit, prose, parent)
        if (undone := store.undone(tree, change.code, parent, fix)) is None:
            break
        trees[tree] = undone
    if not trees:
        return [], None
    # The fault's place differs from case to case, so that blaming the newest commit is no strategy.
    place = int(fix, 16) % len(trees)
    commits: list[str] = []
    for number, tree in enumerate([*list(trees)[: place + 1], *list(trees.values())[place:]]):
        commits.append(store.commit(tree, f"Change {number}" if commits else "Start", commits[-1] if commits else None))
    return commits, commits[place + 1]
