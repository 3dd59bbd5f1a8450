"""Failures that are not the agent's, which alone may be retried, and which may stop a contender."""

import re
from collections import Counter
from dataclasses import dataclass, field

from bakeoff.core.record import Record

_OWN_DOING = re.compile(r"prompt is too long|context[ _](window|length|size)", re.IGNORECASE)
_LASTING = re.compile(
    r"quota|credit|billing|(usage|spend\w*) limit|\b40[123]\b|unauthori[sz]ed|authenticat|api.key", re.IGNORECASE
)
_MOST_IN_A_ROW = 3


def provider_failed(record: Record) -> bool:
    """An agent that fills its context window has failed by itself."""
    return record.status == "provider-error" and not _OWN_DOING.search(record.detail)


def may_retry(record: Record, max_usd: float) -> bool:
    """`max_usd` is the cap that is now allowed. A small budget may have held the run to less."""
    if record.status == "limit" and record.max_usd is not None and record.cost_usd is not None:
        return record.max_usd < max_usd and record.cost_usd >= record.max_usd
    return record.status == "harness-error" or provider_failed(record)


@dataclass
class Outages:
    #: By contender, why no more of its runs start.
    stopped: dict[str, str] = field(default_factory=dict)
    _in_a_row: Counter[str] = field(default_factory=Counter)

    def note(self, record: Record) -> None:
        name = record.contender
        self._in_a_row[name] = self._in_a_row[name] + 1 if provider_failed(record) else 0
        if self._in_a_row[name] and _LASTING.search(record.detail):
            self.stopped.setdefault(
                name, f"its provider refuses the key, or its quota is spent ({record.detail[:200]})"
            )
        elif self._in_a_row[name] >= _MOST_IN_A_ROW:
            self.stopped.setdefault(name, f"{_MOST_IN_A_ROW} provider errors came in a row ({record.detail[:200]})")
