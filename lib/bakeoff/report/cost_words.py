"""The one cost figure that a page leads with: what it is for, and why an SDK has none."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from bakeoff.analysis.bill import Assumed, Profile, causes, leading_setup, profile
from bakeoff.core import registry
from bakeoff.core.findings import Figure
from bakeoff.core.phrases import listed
from bakeoff.report.bill import unused_prices
from bakeoff.report.html import title

_RUNNING = {
    "triage": "the triage starter",
    "default": "a triage with the SDK's defaults",
    "trimmed": "a trimmed triage",
}
_CAUSES = {
    "system prompt": "the size of the system prompt",
    "tool definitions": "the size of the tool definitions",
    "requests": "the number of requests",
    "cache": "what the cache saves",
    "price": "the price of each one's default model",
}


@dataclass
class Monthly:
    sdks: Sequence[str]
    figures: Sequence[Figure]
    assumed: Assumed

    @cached_property
    def usable(self) -> list[Figure]:
        return [figure for figure in self.figures if not figure.error and figure.sdk in registry.known()]

    @cached_property
    def setup(self) -> str:
        return leading_setup(self.sdks, self.usable)

    @cached_property
    def measured(self) -> dict[str, Profile]:
        return {
            sdk: found for sdk in self.sdks if (found := profile(sdk, self.setup, self.usable, self.assumed.prices))
        }

    @cached_property
    def amounts(self) -> dict[str, str]:
        months = {sdk: each.month(self.assumed.workload) for sdk, each in self.measured.items()}
        return {sdk: f"≈${month:,.0f}" for sdk, month in months.items() if month is not None}

    @property
    def text(self) -> str:
        workload, sentences = self.assumed.workload, []
        if self.amounts:
            each = listed(f"{usd} on {title(sdk)} ({self.measured[sdk].model})" for sdk, usd in self.amounts.items())
            own = any(found.model in self.assumed.prices for found in self.measured.values())
            sentences = [
                f"A month of running {_RUNNING[self.setup]} {workload.runs_per_day:,g} times a day comes to {each}.",
                *self._gaps(),
                f"This is a projection, for {workload.requests_per_run:g} requests a run at "
                f"{'your own' if own else 'list'} prices. A real model may need more requests or fewer.",
            ]
        sentences += [f"The cost of {title(s)} is unknown: {self._why(s)}." for s in self.sdks if s not in self.amounts]
        sentences.append(unused_prices(self.assumed.prices, (found.model for found in self.measured.values())))
        return " ".join(filter(None, sentences))

    def _why(self, sdk: str) -> str:
        if sdk in self.measured:
            return f"no price is known for {self.measured[sdk].model}"
        if sdk in registry.known() and registry.known()[sdk].offline_evidence != "observed":
            return "its requests go through the vendor's service, where we can't measure them"
        return "its requests were not measured here, which `bakeoff probe cost` does"

    def _gaps(self) -> list[str]:
        # In the table's direction, since the other would share the gap out differently.
        first, *others = (self.measured[sdk] for sdk in self.amounts)
        said = []
        for other in (each for each in others if self.amounts[each.sdk] != self.amounts[first.sdk]):
            between = f" between {title(first.sdk)} and {title(other.sdk)}" if len(others) > 1 else ""
            if known := {cause: abs(usd) for cause, usd in causes(first, other, self.assumed.workload).items() if usd}:
                said.append(f"The largest cause of the gap{between} is {_CAUSES[max(known, key=known.__getitem__)]}.")
        return said
