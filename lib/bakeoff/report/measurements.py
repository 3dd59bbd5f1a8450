"""The runs behind the figures."""

from collections.abc import Sequence

from markupsafe import Markup

from bakeoff.analysis.order import in_order
from bakeoff.core.findings import Figure
from bakeoff.report.html import part

#: By how a figure's name begins.
_HEADINGS = {
    "cost.overhead": "Size of the system prompt and tools",
    "cost.ledger": "The model, its requests and their usage",
    "cost.sdk-prices": "The prices that the SDK's own figure implies",
    "sessions.request-size": "Size of each request",
    "permissions.layers": "Which layer stops what",
    "streaming.timeline": "Events in time",
    "streaming.start-to-first-request": "Start-up, time per tool call and memory",
    "streaming.install-size": "Install size",
}


def measurements(figures: Sequence[Figure], prefix: str = "") -> Markup:
    shown = [figure for figure in figures if figure.name.startswith(prefix) and not figure.error]
    folds = {
        sdk: [(_heading(figure), figure.ran) for figure in shown if figure.sdk == sdk and figure.ran]
        for sdk in in_order(figure.sdk for figure in shown)
    }
    return part("measurements", folds)


def _heading(figure: Figure) -> str:
    what = next((heading for name, heading in _HEADINGS.items() if figure.name.startswith(name)), figure.name)
    return f"{what}: {figure.setup}" if figure.setup else what
