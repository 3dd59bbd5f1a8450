"""Dollars from token counts. An unknown price is None, never 0."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, Protocol

from bakeoff.core.errors import InputError
from bakeoff.core.events import Usage
from bakeoff.core.parameters import number
from bakeoff.core.paths import typed_path
from bakeoff.core.sdk import Sdk
from bakeoff.core.turn import Turn

CostSource = Literal["sdk", "billed", "price-table"]
#: Model name to dollars per million tokens, for each of the four counts.
Prices = Mapping[str, Mapping[str, float]]

#: What a dollar of a cap allows where there is no price. $2 a million is about a dear model's rate, mostly cached.
TOKENS_PER_USD = 500_000
_EXAMPLE = '{"MODEL": {"input": 3, "cache_read": 0.3, "cache_write": 3.75, "output": 15}}'


class Priced(Protocol):
    @property
    def price_provider(self) -> str | None: ...


@dataclass(frozen=True)
class Terms:
    """What changes the price of a response's tokens."""

    #: Such as the pair `service_tier` and `priority`.
    tiers: tuple[tuple[str, str], ...] = ()
    #: Of the tokens written to the cache, those that are kept for an hour.
    kept_an_hour: int = 0


USUAL = Terms()


def read_prices(value: Any) -> Prices:
    """The user's overrides, from a dict, JSON text, or the path of a JSON file."""
    name = "prices"
    try:
        if isinstance(value, str) and value.lstrip().startswith("{"):
            value = json.loads(value)
        elif isinstance(value, str | Path) and value:
            name = f"The prices file {value}"
            value = json.loads(typed_path(value).read_bytes())
        else:
            value = value or {}
    except OSError as error:
        raise InputError(f"{name} can't be read ({error.strerror}): give JSON, or the path of a JSON file.") from None
    except ValueError as error:
        empty = isinstance(error, json.JSONDecodeError) and not error.doc.strip()
        raise InputError(f"{name} {'is empty' if empty else f'is not JSON ({error})'}: write {_EXAMPLE}.") from None
    counts = Usage.model_fields.keys()
    if not isinstance(value, dict) or any(not isinstance(r, dict) or r.keys() != counts for r in value.values()):
        raise InputError(f"{name} must give each model's four prices, in $ per million tokens: write {_EXAMPLE}.")
    return {model: {c: number(f"{name}: {c} of {model}", r[c]) for c in counts} for model, r in value.items()}


def token_cap(usd: float) -> float:
    return usd * TOKENS_PER_USD


def cap_notice(sdk: Sdk, model: str | None, usd: float, prices: Prices) -> str:
    """What will stop a live run, said before it starts."""
    name, tokens = f"{sdk.name}:{model}" if model else sdk.name, f"{token_cap(usd):,.0f} tokens"
    if (model or (sdk.driver and not sdk.price_provider)) and price(sdk, model, Usage(input=1), prices) is None:
        return f"{name} has no known price, so each run is held to {tokens} in place of ${usd:g}. See --prices."
    return f"Each run of {name} is held to ${usd:g}, or to {tokens} if its responses can't be priced."


def price(sdk: Priced, model: str | None, usage: Usage, prices: Prices, terms: Terms = USUAL) -> float | None:
    """For one response: the table charges more for a long request, so a sum of requests would be overpriced."""
    if not usage.is_possible:
        return None
    if model and model in prices:
        own = float(sum(prices[model][name] * count for name, count in usage)) / 1e6
        if terms == USUAL or not own:
            return own
        # The user's prices are the usual ones, so they rise as the table's do.
        plain, there = price(sdk, model, usage, {}), price(sdk, model, usage, {}, terms)
        return own * there / plain if plain and there else None
    if not (model and sdk.price_provider):
        return None
    found = _from_table(sdk.price_provider, model, usage, terms)
    # For a tier that it does not know, the table gives the usual price.
    usual = terms.tiers and _from_table(sdk.price_provider, model, usage, Terms((), terms.kept_an_hour))
    return None if found == usual else found


@lru_cache(maxsize=256)
def _from_table(provider: str, model: str, usage: Usage, terms: Terms) -> float | None:
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=usage.input + usage.cache_read + usage.cache_write,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
        cache_write_1h_tokens=terms.kept_an_hour or None,
        output_tokens=usage.output,
    )
    try:
        found = genai_prices.calc_price(counts, model, provider_id=provider, price_context=dict(terms.tiers))
        return float(found.total_price)
    except (LookupError, ValueError):
        return None


def is_free(model: str | None, prices: Prices) -> bool:
    return model in prices and not any(prices[model or ""].values())


def total(costs: Iterable[float | None]) -> float | None:
    """Unknown if any part is."""
    parts = list(costs)
    return None if not parts or None in parts else sum(part or 0.0 for part in parts)


def our_cost(sdk: Sdk, turn: Turn, prices: Prices) -> float | None:
    if turn.usage is None:
        return 0.0 if is_free(turn.model, prices) else None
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
    trusted = sdk.knows_price_of(asked_for) and (turn.usage or Usage()).is_possible
    candidates: list[tuple[float | None, CostSource]] = [
        # A bill of 0 is one that lags the run.
        (max(turn.result.billed_usd or 0, 0) or None, "billed"),
        (ours if turn.model in prices else None, "price-table"),
        (turn.sdk_cost_usd if trusted else None, "sdk"),
        (ours, "price-table"),
    ]
    return next(((cost, source) for cost, source in candidates if cost is not None), (None, None))
