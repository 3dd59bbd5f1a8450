"""What one prompt led to."""

from dataclasses import dataclass, field

from bakeoff.core.events import SHELL, Event, Kind, Result, Usage


@dataclass(frozen=True)
class Command:
    text: str
    output: str
    exit_code: int | None


@dataclass
class Turn:
    events: list[Event] = field(default_factory=list)
    result: Result = field(default_factory=Result)
    session_id: str | None = None
    model: str | None = None
    #: The session's previous result, whose running totals are taken off this one's.
    before: Result | None = None
    #: Why the result is ours and not the SDK's.
    timed_out: bool = False
    worker_died: bool = False

    def of(self, *kinds: Kind) -> list[Event]:
        return [event for event in self.events if event.kind in kinds]

    @property
    def commands(self) -> list[Command]:
        results = {event.call_id: event for event in self.of("tool-result")}
        return [
            Command(call.text, result.text, result.exit_code)
            for call in self.of("tool-call")
            if call.tool == SHELL and (result := results.get(call.call_id))
        ]

    @property
    def usage(self) -> Usage | None:
        """For this turn alone: the change in the SDK's running total, or else the sum over its responses."""
        responses = [event.usage for event in self.of("usage") if event.usage]
        # No response is free of tokens, so a gateway's zeros say nothing.
        summed = sum(responses, Usage()) if any(usage.total for usage in responses) else None
        earlier = self.before.session_usage if self.before else Usage()
        if self.result.session_usage and earlier:
            change = self.result.session_usage - earlier
            # A total that is behind the responses has restarted or lags, and is no use.
            if change.total and change.total >= (summed.total if summed else 0):
                return change
        return summed

    @property
    def sdk_cost_usd(self) -> float | None:
        earlier = self.before.session_cost_usd if self.before else 0.0
        if self.result.session_cost_usd is None or earlier is None or self.result.session_cost_usd <= earlier:
            return None
        return self.result.session_cost_usd - earlier
