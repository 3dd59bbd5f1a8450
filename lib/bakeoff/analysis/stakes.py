"""What hangs on each question, from data/differences.toml."""

import tomllib
from functools import cache
from typing import NamedTuple

from bakeoff.core.paths import DATA


class Stake(NamedTuple):
    #: Follows "It can".
    ability: str
    #: Follows "Without that,".
    consequence: str = ""


@cache
def stakes() -> dict[str, Stake]:
    listed = tomllib.loads((DATA / "differences.toml").read_text(encoding="utf-8"))
    return {id: Stake(*words) for id, words in listed.items()}


def stake(id: str, question: str) -> Stake:
    return stakes().get(id) or Stake(f"answer yes to “{question}”")


def rank(id: str) -> int:
    """Lowest matters most. A team's own question comes first, since they wrote it because it matters."""
    return list(stakes()).index(id) if id in stakes() else -1
