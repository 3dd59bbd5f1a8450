"""Failures that are not the agent's, which alone may be retried, and which may stop a contender."""

from collections import Counter
from dataclasses import dataclass, field

from bakeoff.core.events import Cause
from bakeoff.core.record import Record

_LASTING: dict[Cause | None, str] = {"key-refused": "its provider refuses the key", "quota-spent": "its quota is spent"}
_MOST_IN_A_ROW = 3


def provider_failed(record: Record) -> bool:
    """An agent that fills its context window has failed by itself."""
    return record.status == "provider-error" and record.cause != "context-full"


def is_blameless(record: Record) -> bool:
    return record.status == "harness-error" or provider_failed(record)


def may_retry(record: Record, max_usd: float) -> bool:
    """`max_usd` is the cap that is now allowed. A small budget may have held the run to less."""
    if record.status == "limit" and record.max_usd is not None:
        return record.max_usd < max_usd and (record.at_token_cap or (record.cost_usd or 0) >= record.max_usd)
    return is_blameless(record)


@dataclass
class Outages:
    #: By contender, why no more of its runs start.
    stopped: dict[str, str] = field(default_factory=dict)
    _in_a_row: Counter[str] = field(default_factory=Counter)

    def note(self, record: Record) -> None:
        name = record.contender
        self._in_a_row[name] = self._in_a_row[name] + 1 if provider_failed(record) else 0
        if self._in_a_row[name] and record.cause in _LASTING:
            self.stopped.setdefault(name, f"{_LASTING[record.cause]} ({record.detail[:200]})")
        elif self._in_a_row[name] >= _MOST_IN_A_ROW:
            self.stopped.setdefault(name, f"{_MOST_IN_A_ROW} provider errors came in a row ({record.detail[:200]})")
