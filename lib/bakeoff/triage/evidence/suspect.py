"""Which commit a report means, however the model wrote it."""

import re
import subprocess
from pathlib import Path

from bakeoff.core.git import git

UNKNOWN = "unknown"
_MAX_CHARS = 1000
_DRESS = " \t\r\n`*_\"'\u201c\u201d\u2018\u2019<>()[].,:;?-\u2013\u2014"
_NONE = re.compile(
    r"(unknown|n[/.]?a|none|null|nil|tbd|unclear|undetermined|unidentified|"
    r"not (applicable|known|found|identified|determined|available)|no (\w+ ){0,2}(commit|suspect)s?)\b|(no|0+|)$",
    re.IGNORECASE,
)
# Fewer than seven hex digits may be a word ("added") or a year, unless they come first.
_NAME = re.compile(
    r"(?<![0-9a-z])(?P<base>[0-9a-f]{7,64}|^[0-9a-f]{4,6}(?= ?[(~^:]|$)|(?-i:HEAD)|head(?=[~^])|^head$)"
    r"(?P<steps>(?:[~^]\d{0,6})*+)(?![0-9a-z@])",
    re.IGNORECASE,
)
_ANOTHER_THAN = re.compile(r"\b(not|parent|child|before|after|since|between|preced\w+|follow\w+)\b", re.IGNORECASE)


class Unresolved(Exception):
    """The text does not name exactly one commit of the failing commit's history."""


def resolve(text: str, failing: str, repo: Path) -> str:
    """The full id, or `unknown`. HEAD is the failing commit, wherever the agent left the checkout."""
    bare = text.strip(_DRESS)
    if _NONE.match(bare):
        return UNKNOWN
    first = _NAME.search(bare) if len(bare) <= _MAX_CHARS else None
    if first is None:
        raise Unresolved(f"the suspect commit {text[:100]!r} is not a commit hash")
    commit = _commit(first, failing, repo)
    if commit is None:
        raise Unresolved(f"the commit {first[0]} does not exist")
    # A subject may itself speak of HEAD or of another commit, as a revert's does.
    subject = git(repo, "cat-file", "commit", commit).partition("\n\n")[2].partition("\n")[0].strip(_DRESS)
    before, after = (part.replace(subject, "", 1) for part in (bare[: first.start()], bare[first.end() :]))
    if _ANOTHER_THAN.search(before):
        raise Unresolved(f"the suspect commit {text[:100]!r} is not a commit hash")
    for other in _NAME.finditer(f" {after}"):
        named = _commit(other, failing, repo)
        is_a_number_or_word = named is None and (other[0].isdigit() or other[0].isalpha())
        if named != commit and not is_a_number_or_word:
            raise Unresolved(f"the suspect commit is ambiguous: both {first[0]} and {other[0]} are named")
    try:
        git(repo, "merge-base", "--is-ancestor", commit, failing)
    except subprocess.CalledProcessError:
        raise Unresolved(f"the commit {first[0]} is not in the failing commit's history") from None
    return commit


def _commit(name: re.Match[str], failing: str, repo: Path) -> str | None:
    base = name["base"].lower()
    revision = (failing if base == "head" else base) + name["steps"]
    try:
        return git(repo, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}").strip()
    except subprocess.CalledProcessError:
        return None
