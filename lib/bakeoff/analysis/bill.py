"""Token counts as dollars, and a projected monthly bill."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from pydantic import BaseModel, model_validator

from bakeoff.core import registry
from bakeoff.core.cost import Prices, price, read_prices, total
from bakeoff.core.errors import InputError
from bakeoff.core.events import BYTES_PER_TOKEN, Usage
from bakeoff.core.findings import Figure
from bakeoff.core.keywords import no_such_option
from bakeoff.core.parameters import number
from bakeoff.core.results import ResultsFolder
from bakeoff.core.stored import FORMAT, write_atomically

DAYS = 30
#: The set-ups whose requests are measured, nearest to production first.
SETUPS = ("triage", "default", "trimmed")
CAUSES = ("system prompt", "tool definitions", "requests", "cache", "price")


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
        if unknown := given.keys() - vars(cls()).keys():
            raise InputError(no_such_option("A workload", min(unknown), list(vars(cls()))))
        return cls(**{name: number(name, value, most=most.get(name, 1e9)) for name, value in given.items()})

    def responses(self, overhead_tokens: float, writes_cache: bool) -> list[Usage]:
        usages = []
        for index in range(round(self.requests_per_run)):
            sent = overhead_tokens + self.prompt_tokens + index * self.tokens_added_per_request
            missed = {"cache_write" if writes_cache else "input": round(sent * (1 - self.cache_hit_rate))}
            output = round(self.output_tokens_per_request)
            usages.append(Usage(cache_read=round(sent * self.cache_hit_rate), output=output, **missed))
        return usages


class Assumed(BaseModel):
    """workload.json: what every projected figure of a results folder rests on."""

    format: int = FORMAT
    workload: Workload = Workload()
    prices: Prices = {}

    @model_validator(mode="after")
    def _is_possible(self) -> "Assumed":
        Workload.checked(**vars(self.workload))
        read_prices(self.prices)
        return self

    @classmethod
    def stored_in(cls, folder: ResultsFolder) -> "Assumed | None":
        return folder.read(cls, folder.path / "workload.json")

    def keep_in(self, folder: ResultsFolder) -> None:
        write_atomically(folder.create().path / "workload.json", self.model_dump_json(indent=1) + "\n")


def priced(sdk: str, model: str, responses: Iterable[Usage], prices: Prices) -> float | None:
    return total(price(registry.known()[sdk], model, usage, prices) for usage in responses)


@dataclass(frozen=True)
class Profile:
    """What was measured of one SDK in one set-up, and the prices of its default model."""

    sdk: str
    setup: str
    prompt_bytes: float
    tool_bytes: float
    #: How many it made for the same scripted task.
    requests: int
    writes_cache: bool
    model: str
    prices: Prices
    price_source: str

    def run(self, workload: Workload, cache: bool = True) -> float | None:
        """In dollars. None if the model has no price."""
        workload = workload if cache else replace(workload, cache_hit_rate=0)
        fixed = (self.prompt_bytes + self.tool_bytes) / BYTES_PER_TOKEN
        return priced(self.sdk, self.model, workload.responses(fixed, cache and self.writes_cache), self.prices)

    def month(self, workload: Workload) -> float | None:
        run = self.run(workload)
        return None if run is None else run * workload.runs_per_day * DAYS


def profile(sdk: str, setup: str, figures: Sequence[Figure], prices: Prices) -> Profile | None:
    """None if the SDK's requests were not measured in that set-up."""
    own = {figure.name: figure for figure in figures if figure.sdk == sdk}
    if not {"cost.ledger", f"cost.overhead.{setup}.tools"} <= own.keys():
        return None
    sample = own["cost.ledger"].rows[0]
    model, source = sample["model"], "genai-prices"
    if model in prices:
        source = "your override"
    elif priced(sdk, model, [Usage(input=1)], {}) is None:
        implied = own["cost.sdk-prices"].rows if "cost.sdk-prices" in own else []
        prices = {row["model"]: row["prices"] for row in implied}
        source = "implied by the SDK's own figure" if model in prices else "none"
    prompt, tools = (own[f"cost.overhead.{setup}.{what}"] for what in ("prompt", "tools"))
    # By the price too: that the scripted server sends no cache writes on a wire does not make them free.
    plain, written = (priced(sdk, model, [Usage(**{count: 1000})], prices) or 0 for count in ("input", "cache_write"))
    writes = written > plain or any(sent["cache_write"] for sent in sample["responses"])
    requests = len(sample["responses"])
    # An SDK can put text of its own in the messages too, which only the whole request shows. Older results lack that.
    whole, tool_bytes = own.get(f"cost.overhead.{setup}.all"), tools.value or 0
    prompt_bytes = whole.value - tool_bytes if whole and whole.value else prompt.value or 0
    return Profile(sdk, tools.setup or setup, prompt_bytes, tool_bytes, requests, writes, model, prices, source)


def leading_setup(sdks: Sequence[str], figures: Sequence[Figure]) -> str:
    """The one nearest to production, of those that the most SDKs were measured with."""
    return max(SETUPS, key=lambda setup: sum(profile(sdk, setup, figures, {}) is not None for sdk in sdks))


def causes(base: Profile, other: Profile, workload: Workload) -> dict[str, float | None]:
    """The dollars that each cause adds to a run, as `base` is turned into `other` one cause at a time.

    They add up to the whole difference. One that needs a price which is not known is None.
    """
    with_prompt = replace(base, prompt_bytes=other.prompt_bytes)
    with_tools = replace(with_prompt, tool_bytes=other.tool_bytes)
    theirs = replace(workload, requests_per_run=workload.requests_per_run * other.requests / base.requests)
    with_requests = with_tools.run(theirs)
    # The same tokens at the base's list prices, with the share that the other's cache saves.
    uncached, whole, whole_uncached = with_tools.run(theirs, False), other.run(theirs), other.run(theirs, False)
    with_cache = uncached * whole / whole_uncached if uncached and whole and whole_uncached else None
    stages = [base.run(workload), with_prompt.run(workload), with_tools.run(workload), with_requests, with_cache, whole]
    return {
        cause: None if before is None or after is None else after - before
        for cause, (before, after) in zip(CAUSES, pairwise(stages), strict=True)
    }
