"""Turn, dollar and token limits, enforced from the event stream, because only one of the SDKs has any."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from bakeoff.core.cost import TOKENS_PER_USD, USUAL, Priced, Prices, Terms, is_free, price, token_cap
from bakeoff.core.events import BYTES_PER_TOKEN, Event, Failure, Usage
from bakeoff.core.record import Record
from bakeoff.core.sdk import Limits

#: The system prompt and the tools, which each request holds and no event shows.
_UNSEEN_TOKENS = 6000
#: A harness cuts a longer output before the model gets it.
_MOST_OUTPUT_TOKENS = 12_000


class Stoppable(Protocol):
    def stop(self, failure: Failure, reason: str) -> None: ...


@dataclass
class Meter:
    """A `watch` for `Session.ask` that stops the turn at the first response past a limit.

    Tokens that have no price use up the dollar limit too, at a fixed rate, so no run is without a cap.
    """

    sdk: Priced
    session: Stoppable
    limits: Limits
    prices: Prices
    #: The earlier events of a session that was resumed.
    history: Sequence[Event] = ()
    responses: int = 0
    #: Batches of tool calls, each begun after a result.
    rounds: int = 0
    in_round: bool = False
    tokens: int = 0
    spent: float = 0.0
    #: Tokens that were reported, and have no price.
    unpriced: int = 0
    #: Tokens of the responses since the last one that reported any, estimated from the size of the conversation.
    unreported: int = 0
    model: str | None = None
    at_token_cap: bool = False

    def __post_init__(self) -> None:
        self._conversation = _UNSEEN_TOKENS + sum(map(_size, self.history))
        # The estimate for the latest response. It counts once the next begins, since its usage may yet come.
        self._awaited = 0

    @property
    def turns(self) -> int:
        """Model responses. Where usage does not mark the end of each, every batch of tool calls is one."""
        marked = self.tokens and getattr(self.sdk, "reports_each_response", True)
        return self.responses if marked else max(self.responses, self.rounds)

    @property
    def used(self) -> float:
        """Of the dollar limit."""
        return self.spent + (self.unpriced + self.unreported) / TOKENS_PER_USD

    def __call__(self, event: Event, terms: Terms = USUAL) -> None:
        self.model = event.model or self.model
        self._conversation += _size(event)
        if event.kind == "tool-call" and not self.in_round:
            self.rounds += 1
            self.unreported += self._awaited
            self._awaited = 0 if is_free(self.model, self.prices) else self._conversation
        if event.kind in ("tool-call", "tool-result"):
            self.in_round = event.kind == "tool-call"
        self.responses += event.usage is not None
        if event.usage and event.usage.total > 0:
            self.tokens += event.usage.total
            self.unreported = self._awaited = 0
            if (cost := price(self.sdk, self.model, event.usage, self.prices, terms)) is None:
                self.unpriced += event.usage.total
            self.spent += cost or 0.0
        if self.turns > self.limits.turns:
            self.session.stop("limit", f"stopped after more than {self.limits.turns} turns")
        elif self.spent > self.limits.usd:
            self.session.stop("limit", f"stopped after more than ${self.limits.usd:g}")
        elif self.used > self.limits.usd:
            self.at_token_cap = True
            self.session.stop("limit", f"stopped at the cap of {self._token_cap}")

    def note_cap(self, record: Record) -> None:
        """Put it on record if tokens stood in for dollars. The record already has its cost."""
        if self.unpriced or self.unreported or (record.cost_usd is None and self.turns):
            record.max_tokens, record.at_token_cap = round(token_cap(self.limits.usd)), self.at_token_cap
            unknown = "The cost is unknown. " * (record.cost_usd is None)
            record.notes.append(f"{unknown}The run was held to {self._token_cap}.")

    @property
    def _token_cap(self) -> str:
        if not self.unpriced:
            why = "no usage was reported, so they were estimated from the size of the conversation"
        elif price(self.sdk, self.model, Usage(input=1), self.prices) is None:
            why = f"{self.model or 'the model'} has no known price (see --prices)"
        else:
            why = "the reported usage can't be priced"
        return f"{token_cap(self.limits.usd):,.0f} tokens, in place of ${self.limits.usd:g}: {why}"


def _size(event: Event) -> int:
    """The tokens that it adds to each later request."""
    tokens = len(event.text.encode(errors="replace")) // BYTES_PER_TOKEN
    if event.kind == "tool-result":
        return min(tokens, _MOST_OUTPUT_TOKENS)
    return tokens if event.kind in ("prompt", "text", "tool-call") else 0
