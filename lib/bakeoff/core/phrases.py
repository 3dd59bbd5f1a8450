"""Lists and counts, in words."""

from collections.abc import Iterable


def listed(items: Iterable[str], word: str = "and") -> str:
    *others, last = dict.fromkeys(items)
    return f"{', '.join(others)} {word} {last}" if others else last


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
