"""The agent sees masked text, and writes masks where it repeats that text. Our own runs need what they stand for."""

import re
from collections.abc import Callable
from difflib import SequenceMatcher
from pathlib import Path

from bakeoff.core.masking import MASK
from bakeoff.logs import reading


def as_in(log: Path, test: str) -> str:
    """A test's id as the unmasked log has it. One of its parameters may be a password in a URL."""
    if MASK not in test or test.startswith(MASK):
        return test
    pattern = re.compile(r"\S+?".join(map(re.escape, test.split(MASK))) + (r"(?!\S)" if test.endswith(MASK) else ""))
    found = (pattern.search(reading.clean(block)) for _, block in reading.blocks(log))
    return next((match[0] for match in found if match), test)


def restored(old: str, new: str, hide: Callable[[str], str]) -> str:
    """The agent's `new` text of a file, with what was masked in the `old` one put back where that is clear."""
    real, seen, written = old.split("\n"), hide(old).split("\n"), new.split("\n")
    if real == seen or MASK not in new:
        return new
    lines: list[str] = []
    for change, start, end, new_start, new_end in SequenceMatcher(None, seen, written, autojunk=False).get_opcodes():
        pieces = "\n".join(written[new_start:new_end]).split(MASK)
        hidden = [value for pair in zip(real[start:end], seen[start:end], strict=True) for value in _hidden(*pair)]
        if change == "equal":
            lines += real[start:end]
        elif hidden and len(hidden) == len(pieces) - 1:
            lines.append("".join(piece + value for piece, value in zip(pieces, [*hidden, ""], strict=True)))
        else:
            lines += written[new_start:new_end]
    return "\n".join(lines)


def fault(old: str, new: str, hide: Callable[[str], str]) -> str | None:
    """Why a fix can't be kept that changes a file from `old` to `new`. A fixture that was there before may stay."""
    if new.count(MASK) > old.count(MASK) and hide(old) != old:
        return f"has {MASK} where it had a value that was masked"
    pairs = zip(new.split("\n"), hide(new).split("\n"), strict=True)
    added = (value for real, seen in pairs if real != seen for value in _hidden(real, seen) or [real])
    return "holds a credential" if any(value not in old for value in added) else None


def _hidden(real: str, seen: str) -> list[str]:
    found = MASK in seen and re.fullmatch("(.+?)".join(map(re.escape, seen.split(MASK))), real)
    return list(found.groups()) if found else []
