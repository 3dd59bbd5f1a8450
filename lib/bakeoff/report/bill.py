"""Token counts as dollars: the check against the wire, and a projected monthly bill."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from bakeoff.core import registry
from bakeoff.core.cost import Prices, price, total
from bakeoff.core.events import BYTES_PER_TOKEN, Usage
from bakeoff.core.findings import Figure
from bakeoff.core.parameters import number
from bakeoff.report.html import Table, dollars, part

NOT_A_CHARGE = "Under a subscription, a dollar figure is what the API would have cost, and not a charge."
_DAYS = 30


def ledger(figures: Sequence[Figure], prices: Prices) -> Table:
    rows = []
    for figure in figures:
        for row in figure.rows:
            ours = total(
                price(registry.sdks()[figure.sdk], row["model"], Usage(**sent), prices) for sent in row["responses"]
            )
            counts = [f"{count:,}" for count in row["usage"].values()] if row["usage"] else ["unknown"] * 4
            wire = part("chip", "equal" if row["matches_wire"] else "differs")
            theirs = "none given" if row["sdk_usd"] is None else dollars(row["sdk_usd"], True)
            ours_shown = "no price" if ours is None else dollars(ours, True)
            rows.append([figure.sdk, row["situation"], row["model"], *counts, wire, theirs, ours_shown])
    columns = ["SDK", "Situation", "Model", "Input", "Cache read", "Cache write", "Output", "Against the wire"]
    note = (
        f"Token counts are estimates: request bytes ÷ {BYTES_PER_TOKEN}, with the previous request taken as cached. "
        f"“No price” means that neither genai-prices nor your overrides know the model. {NOT_A_CHARGE}"
    )
    return Table("Normalised usage for each turn alone (observed)", [*columns, "SDK's figure", "Ours"], rows, note)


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


def monthly(sdks: Sequence[str], figures: Sequence[Figure], prices: Prices, workload: Workload) -> Table:
    rows = []
    for sdk in sdks:
        own = {figure.name: figure for figure in figures if figure.sdk == sdk}
        if not {"cost.ledger", "cost.overhead.default.tools"} <= own.keys():
            rows.append([sdk, "not measured", "none", "unknown", "unknown", "unknown"])
            continue
        sample = own["cost.ledger"].rows[0]
        model, source, known = sample["model"], "genai-prices", prices
        if model in prices:
            source = "your override"
        elif price(registry.sdks()[sdk], model, Usage(input=1), {}) is None:
            implied = own["cost.sdk-prices"].rows if "cost.sdk-prices" in own else []
            known = {row["model"]: row["prices"] for row in implied}
            source = "implied by the SDK's own figure" if model in known else "none"
        per_run = []
        for setup in ("default", "trimmed"):
            fixed = sum(own[f"cost.overhead.{setup}.{what}"].value or 0 for what in ("prompt", "tools"))
            usages = workload.responses(fixed / BYTES_PER_TOKEN, any(r["cache_write"] for r in sample["responses"]))
            per_run.append(total(price(registry.sdks()[sdk], model, usage, known) for usage in usages))
        months = ["unknown" if cost is None else f"≈${cost * workload.runs_per_day * _DAYS:,.0f}" for cost in per_run]
        rows.append([sdk, model, source, dollars(per_run[0], True), *months])
    assumed = ", ".join(f"{f.name.replace('_', ' ')} {getattr(workload, f.name):,g}" for f in fields(workload))
    note = (
        f"A projection, not a measurement. Assumed: {assumed}; {_DAYS} days; each SDK's default model and its observed "
        f"fixed bytes ÷ {BYTES_PER_TOKEN} as tokens; a cache miss is billed as a cache write where the vendor reports "
        f"those. The default models differ in price and in how many requests they need, so this ranks no SDK. "
        f"{NOT_A_CHARGE}"
    )
    columns = ["SDK", "Model", "Prices", "A run", "A month, default", "A month, trimmed"]
    return Table("Projected monthly bill", columns, rows, note)
