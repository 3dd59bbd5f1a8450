"""Dollars from token counts. An unknown price is None, never 0."""

import json
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from bakeoff.core.errors import InputError
from bakeoff.core.events import Usage
from bakeoff.core.parameters import number
from bakeoff.core.sdk import Sdk
from bakeoff.core.turn import Turn

CostSource = Literal["sdk", "billed", "price-table"]
#: Model name to dollars per million tokens, for each of the four counts.
Prices = Mapping[str, Mapping[str, float]]


def read_prices(value: Any) -> Prices:
    """The user's overrides, from a dict, JSON text, or the path of a JSON file."""
    if isinstance(value, str | Path) and value:
        try:
            value = json.loads(str(value) if str(value).lstrip().startswith("{") else Path(value).read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(f"prices must be JSON, or the path of a JSON file: {error}.") from None
    counts = set(Usage.model_fields)
    value = value or {}
    if not isinstance(value, dict) or any(not isinstance(r, dict) or set(r) != counts for r in value.values()):
        raise InputError("prices must give each model's input, cache_read, cache_write and output, in $ per million.")
    return {model: {c: number(f"The {c} price of {model}", r[c]) for c in counts} for model, r in value.items()}


def price(sdk: Sdk, model: str | None, usage: Usage, prices: Prices) -> float | None:
    """For one response: the table charges more for a long request, so a sum of requests would be overpriced."""
    if model and model in prices:
        return float(sum(prices[model][name] * count for name, count in usage)) / 1e6
    return _from_table(sdk.price_provider, model, usage) if model and sdk.price_provider else None


@lru_cache(maxsize=256)
def _from_table(provider: str, model: str, usage: Usage) -> float | None:
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=usage.input + usage.cache_read + usage.cache_write,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
        output_tokens=usage.output,
    )
    try:
        return float(genai_prices.calc_price(counts, model, provider_id=provider).total_price)
    except LookupError:
        return None


def total(costs: Iterable[float | None]) -> float | None:
    """Unknown if any part is."""
    parts = list(costs)
    return None if not parts or None in parts else sum(part or 0.0 for part in parts)


def our_cost(sdk: Sdk, turn: Turn, prices: Prices) -> float | None:
    if turn.usage is None:
        return 0.0 if turn.model and turn.model in prices and not any(prices[turn.model].values()) else None
    responses = [(event.model or turn.model, event.usage) for event in turn.of("usage") if event.usage]
    unseen = turn.usage - sum((usage for _, usage in responses), Usage())
    if unseen.total > 0:
        responses.append((turn.model, unseen))
    return total(price(sdk, model, usage, prices) for model, usage in responses)


def sdk_misprices(sdk: Sdk, model: str | None, prices: Prices) -> bool:
    """Whether the SDK's own dollar limit would go by other prices than ours, which the meter then enforces alone."""
    if model in prices or not sdk.knows_price_of(model):
        return True
    # The default model, or an alias, may turn out to be one that the user has priced.
    return any(sdk.knows_price_of(name) and (model or "") in name for name in prices)


def best_cost(sdk: Sdk, turn: Turn, prices: Prices) -> tuple[float | None, CostSource | None]:
    """A charge beats the user's own prices, which beat the SDK's estimate, which beats the price table."""
    ours, asked_for = our_cost(sdk, turn, prices), next((event.model for event in turn.of("session")), turn.model)
    candidates: list[tuple[float | None, CostSource]] = [
        # A bill of 0 is one that lags the run.
        (turn.result.billed_usd or None, "billed"),
        (ours if turn.model in prices else None, "price-table"),
        (turn.sdk_cost_usd if sdk.knows_price_of(asked_for) else None, "sdk"),
        (ours, "price-table"),
    ]
    return next(((cost, source) for cost, source in candidates if cost is not None), (None, None))
