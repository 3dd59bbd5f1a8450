"""What a sweep has spent, and what it is likely to spend."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bakeoff.core import registry
from bakeoff.core.contender import Contender
from bakeoff.core.cost import price, token_cap
from bakeoff.core.events import Event, Usage
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.triage.settings import Settings

#: Assumed for an estimate, until a contender has live runs to go by.
_RESPONSES, _RESPONSE = 12, Usage(input=2000, cache_read=12000, output=400)


def capped(settings: Settings, budget: float | None) -> Settings:
    return replace(
        settings, limits=replace(settings.limits, usd=min(settings.limits.usd, budget or settings.limits.usd))
    )


def cap_of(settings: Settings) -> float:
    return settings.limits.usd * (2 if settings.audit else 1)


def overshoot_notice(budget: float, settings: Settings) -> str:
    return (
        f"No run starts once ${budget:g} is spent or set aside for runs under way. The most that the sweep can "
        f"overshoot is one run's cap (${cap_of(capped(settings, budget)):g}), plus one model response for each run "
        "that hits its cap. A run of unknown cost counts at its cap, and is held to "
        f"{token_cap(capped(settings, budget).limits.usd):,.0f} tokens."
    )


@dataclass(frozen=True)
class Ledger:
    results: ResultsFolder
    settings: Settings

    def charge(self, run_id: str, record: Record | None) -> float:
        """For every attempt at this run and its audit. `record` is the run's own, if it has finished."""
        abandoned = self.results.abandoned(run_id) if self.settings.live else []
        present = self.results.folders_of(run_id) if record or self.settings.live else []
        return sum(map(self._of, [*present, *abandoned]))

    def _of(self, folder: Path) -> float:
        record = self.results.record(folder)
        if record and record.cost_usd is not None:
            return record.cost_usd
        if record and self._was_free(record, folder):
            return 0.0
        # One response can cross a cap, and the events may still show by how much.
        cap = (record and record.max_usd) or self.settings.limits.usd
        return max(cap, sum(map(self._price, self.results.events(folder))))

    def _was_free(self, record: Record, folder: Path) -> bool:
        """Whether it is seen to have failed before any response."""
        if record.status not in ("provider-error", "harness-error") or record.turns:
            return False
        if not (record.options or (folder / "events.jsonl").exists()):
            # The SDK was never started.
            return True
        events = self.results.whole_events(folder)
        return events is not None and not any(event.kind in ("usage", "text-delta", "tool-call") for event in events)

    def _price(self, event: Event) -> float:
        """An event does not say which SDK it is from, but a model's name has a price with only one vendor."""
        if not event.usage:
            return 0.0
        return max(
            price(sdk, event.model, event.usage, self.settings.prices) or 0.0 for sdk in registry.sdks().values()
        )


def estimate(waiting: Mapping[Contender, int], stored: Sequence[Record], settings: Settings) -> list[str]:
    """A line for each contender, by the number of runs that it has to do."""
    lines = []
    for one, runs in waiting.items():
        own = [record for record in stored if record.contender == one.name and record.role == "triage"]
        paid = [r.cost_usd for r in own if r.evidence == "live" and r.cost_usd is not None]
        model = one.model or next((record.model for record in own if record.model), None)
        if paid:
            likely = f"about ${runs * statistics.fmean(paid):,.2f}, going by its {len(paid)} live runs in this folder"
        elif (each := price(one.sdk, model, _RESPONSE, settings.prices)) is not None:
            assumed = f"{_RESPONSES} responses of {_RESPONSE.total:,} tokens, mostly cached"
            likely = f"about ${runs * min(each * _RESPONSES, settings.limits.usd):,.2f}, if a run is {assumed}"
        else:
            likely = "an unknown sum, with no live run to go by and " + ("no price" if model else "no model named")
        most = f"Their caps add up to ${runs * cap_of(settings):,.2f}."
        audits = " Audits are extra, and within the caps." if settings.audit else ""
        lines.append(f"Estimate for {one.name}, {runs} runs: {likely}. {most}{audits}")
    return lines
