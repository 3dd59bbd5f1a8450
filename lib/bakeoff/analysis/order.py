"""The order of the columns, which is the same wherever they are shown."""

from collections.abc import Iterable

from bakeoff.core import registry
from bakeoff.core.record import Record


def in_order(sdks: Iterable[str]) -> list[str]:
    present = set(sdks)
    return [*(name for name in registry.known() if name in present), *sorted(present - registry.known().keys())]


def by_contender(records: Iterable[Record]) -> list[Record]:
    records = list(records)
    sdks = in_order(record.sdk for record in records)
    return sorted(records, key=lambda record: (sdks.index(record.sdk), record.contender))
