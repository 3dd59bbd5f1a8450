"""What is kept behind a figure: the code that ran, each request's parts, and the usage that came back."""

from collections.abc import Iterator

from bakeoff.core.events import Usage
from bakeoff.core.exchanges import Exchange
from bakeoff.core.findings import Ran
from bakeoff.core.steps import Request
from bakeoff.lab.lab import Lab, Run
from bakeoff.probes.runner import ran

#: A survey takes several turns in one lab.
_MOST_STEPS = 60


def behind(lab: Lab, *counted: Run) -> Ran:
    """`counted` are the turns whose requests or usage the figure is made from."""
    lab.steps += [step for number, run in enumerate(counted, 1) for step in _counts(number, run)]
    return ran(lab, most_steps=_MOST_STEPS)


def _counts(turn: int, run: Run) -> Iterator[Exchange]:
    for number, request in enumerate(run.requests, 1):
        label = f"Turn {turn}, request {number}, and the usage that the scripted model sent back"
        yield Exchange(label=label, text=_parts(request), output=_tokens(request.usage))
    usd = "no dollar figure" if run.turn.sdk_cost_usd is None else f"${run.turn.sdk_cost_usd:.6f}"
    yield Exchange(label=f"Turn {turn}, as the SDK reported it", text=f"{_tokens(run.turn.usage)}; {usd}")


def _parts(request: Request) -> str:
    whole = len(request.body.encode())
    return (
        f"POST {request.path} for {request.model}: {whole:,} bytes\n"
        f"system prompt: {request.system_bytes:,}\n"
        f"definitions of {len(request.tools)} tools: {request.tool_bytes:,}\n"
        f"messages and the rest: {whole - request.system_bytes - request.tool_bytes:,}"
    )


def _tokens(usage: Usage | None) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in usage) if usage else "no usage"
