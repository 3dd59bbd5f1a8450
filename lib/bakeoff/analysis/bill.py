"""Token counts as dollars, and a projected monthly bill."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bakeoff.core import registry
from bakeoff.core.cost import Prices, price, total
from bakeoff.core.events import BYTES_PER_TOKEN, Usage
from bakeoff.core.findings import Figure
from bakeoff.core.parameters import number

DAYS = 30


@dataclass(frozen=True)
class Workload:
    runs_per_day: float = 40
    cache_hit_rate: float = 0.8
    requests_per_run: float = 12
    prompt_tokens: float = 4000
    tokens_added_per_request: float = 1500
    output_tokens_per_request: float = 300

    @classmethod
    def checked(cls, **values: object) -> "Workload":
        most = {"cache_hit_rate": 1, "requests_per_run": 1000}
        given = vars(cls()) | values
        return cls(**{name: number(name, value, most=most.get(name, 1e9)) for name, value in given.items()})

    def responses(self, overhead_tokens: float, writes_cache: bool) -> list[Usage]:
        usages = []
        for index in range(round(self.requests_per_run)):
            sent = overhead_tokens + self.prompt_tokens + index * self.tokens_added_per_request
            missed = {"cache_write" if writes_cache else "input": round(sent * (1 - self.cache_hit_rate))}
            output = round(self.output_tokens_per_request)
            usages.append(Usage(cache_read=round(sent * self.cache_hit_rate), output=output, **missed))
        return usages


@dataclass(frozen=True)
class Projection:
    """In dollars, each None if the model has no price."""

    model: str
    price_source: str
    run: float | None
    month: float | None
    trimmed_month: float | None


def priced(sdk: str, model: str, responses: Iterable[Usage], prices: Prices) -> float | None:
    return total(price(registry.get(sdk), model, usage, prices) for usage in responses)


def project(sdk: str, figures: Sequence[Figure], prices: Prices, workload: Workload) -> Projection | None:
    """None if the SDK's requests were not measured."""
    own = {figure.name: figure for figure in figures if figure.sdk == sdk}
    if not {"cost.ledger", "cost.overhead.default.tools"} <= own.keys():
        return None
    sample = own["cost.ledger"].rows[0]
    model, source = sample["model"], "genai-prices"
    if model in prices:
        source = "your override"
    elif priced(sdk, model, [Usage(input=1)], {}) is None:
        implied = own["cost.sdk-prices"].rows if "cost.sdk-prices" in own else []
        prices = {row["model"]: row["prices"] for row in implied}
        source = "implied by the SDK's own figure" if model in prices else "none"
    per_run = []
    for setup in ("default", "trimmed"):
        fixed = sum(own[f"cost.overhead.{setup}.{what}"].value or 0 for what in ("prompt", "tools"))
        usages = workload.responses(fixed / BYTES_PER_TOKEN, any(r["cache_write"] for r in sample["responses"]))
        per_run.append(priced(sdk, model, usages, prices))
    months = [None if cost is None else cost * workload.runs_per_day * DAYS for cost in per_run]
    return Projection(model, source, per_run[0], *months)
