"""Turn and dollar limits, enforced from the event stream, because only one of the SDKs has them."""

from dataclasses import dataclass

from bakeoff.core.cost import Prices, price
from bakeoff.core.events import Event
from bakeoff.core.sdk import Limits, Sdk
from bakeoff.isolation.session import Session


@dataclass
class Meter:
    """A `watch` for `Session.ask` that stops the turn at the first response past a limit."""

    sdk: Sdk
    session: Session
    limits: Limits
    prices: Prices
    responses: int = 0
    calls: int = 0
    #: Batches of tool calls, each begun after a result.
    rounds: int = 0
    in_round: bool = False
    tokens: int = 0
    spent: float = 0.0
    model: str | None = None

    @property
    def turns(self) -> int:
        """Model responses. An SDK that reports usage only at the end is counted by its tool calls."""
        if not self.sdk.reports_each_response:
            return max(self.responses, self.calls)
        # Behind a gateway that gives no usage, or zeros, no event may mark the end of a response.
        return self.responses if self.tokens else max(self.responses, self.rounds)

    def __call__(self, event: Event) -> None:
        self.model = event.model or self.model
        self.calls += event.kind == "tool-call"
        if event.kind in ("tool-call", "tool-result"):
            self.rounds += event.kind == "tool-call" and not self.in_round
            self.in_round = event.kind == "tool-call"
        if event.usage:
            self.tokens += event.usage.total
            self.responses += 1
            self.spent += price(self.sdk, self.model, event.usage, self.prices) or 0.0
        if self.turns > self.limits.turns:
            self.session.stop("limit", f"stopped after more than {self.limits.turns} turns")
        elif self.spent > self.limits.usd:
            self.session.stop("limit", f"stopped after more than ${self.limits.usd:g}")
