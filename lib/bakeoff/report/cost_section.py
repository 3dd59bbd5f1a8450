"""What each SDK would cost, and why they differ: two sentences for the first screen, and the tables behind them."""

from collections.abc import Collection

from markupsafe import Markup

from bakeoff.analysis.bill import Profile, Workload, causes, profile
from bakeoff.core import registry
from bakeoff.report.decision_words import listed
from bakeoff.report.findings import Findings
from bakeoff.report.html import Html, link, title
from bakeoff.report.measurements import measurements
from bakeoff.report.run_sections import Section

_CAUSES = {
    "system prompt": "the size of the system prompt",
    "tool definitions": "the size of the tool definitions",
    "requests": "the number of requests",
    "cache": "what the cache saves",
    "price": "the price of each one's default model",
}


_DEFAULTS = (
    "This section always uses bakeoff's default workload and list prices. A workload or prices that were set in the "
    "cost notebook change only that notebook's tables."
)


def cost(findings: Findings, notebooks: Collection[str] = ()) -> tuple[Markup, Section] | None:
    """None if no SDK's requests were measured."""
    figures = [figure for figure in findings.file.figures if not figure.error and figure.sdk in registry.known()]
    measured = [found for sdk in findings.sdks if (found := profile(sdk, "default", figures, {}))]
    if not measured:
        return None
    findings = Findings(findings.file.model_copy(update={"figures": figures}))
    summary = Markup('<p class="cost"><b>Cost.</b> {} {}</p>').format(
        _in_words(findings.sdks, measured), link("cost", "How this is worked out")
    )
    yours = link("notebook-06_cost", "Open that notebook") if "06_cost" in notebooks else ""
    basis = Html(Markup('<p class="soft">{} {}</p>').format(_DEFAULTS, yours))
    behind = Markup('<h4 id="cost-measured">What was run to measure this</h4>') + measurements(figures, "cost.")
    return summary, Section.of("cost", "Cost", basis, findings.monthly_bill(), findings.cost_difference(), Html(behind))


def _in_words(sdks: list[str], measured: list[Profile]) -> str:
    workload = Workload()
    priced = [(month, each) for each in measured if (month := each.month(workload)) is not None]
    months = {each.sdk: f"≈${month:,.0f}" for month, each in priced}
    amounts = [f"{title(sdk)} {months.get(sdk, 'unknown')}" for sdk in sdks]
    basis = "projected from each SDK's defaults, our default workload and list prices"
    text = f"A month of {workload.runs_per_day:g} runs a day, {basis}: {listed(amounts)}."
    if len(set(months.values())) > 1:
        # In the table's direction, since the other would share the gap out differently.
        first, *others = (each for _, each in priced)
        for other in others:
            known = {cause: abs(usd) for cause, usd in causes(first, other, workload).items() if usd}
            between = f" between {title(first.sdk)} and {title(other.sdk)}" * (len(others) > 1)
            if known:
                text += f" The largest cause of the gap{between} is {_CAUSES[max(known, key=known.__getitem__)]}."
    return f"{text} A projection ranks no SDK."
