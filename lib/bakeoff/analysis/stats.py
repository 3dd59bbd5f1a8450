"""Agreement, with the case and not the run as the unit, because repeats of one case are not independent."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

_Z_95 = 1.959964


def wilson(share: float, cases: int) -> tuple[float, float]:
    """The 95% Wilson interval for a mean of per-case shares.

    Counting each case once treats its repeats as fully dependent. That is the widest the interval can need to be,
    since a value between 0 and 1 varies most when it is always one or the other.
    """
    spread = _Z_95**2 / cases
    centre = (share + spread / 2) / (1 + spread)
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return max(0.0, centre - half), min(1.0, centre + half)


@dataclass(frozen=True)
class Paired:
    cases: int
    wins: int
    losses: int

    @classmethod
    def of(cls, first: Mapping[str, float], second: Mapping[str, float]) -> "Paired":
        differences = [first[case] - second[case] for case in first.keys() & second.keys()]
        return cls(len(differences), sum(d > 0 for d in differences), sum(d < 0 for d in differences))

    @property
    def p_value(self) -> float:
        """The exact two-sided sign test, on the cases where the two differ."""
        differing = self.wins + self.losses
        tail = sum(math.comb(differing, count) for count in range(min(self.wins, self.losses) + 1))
        return min(1.0, float(2 * tail / 2**differing))
