"""The tables behind the cost figure that the page leads with."""

from collections.abc import Collection

from markupsafe import Markup

from bakeoff.report import bill
from bakeoff.report.cost_words import Monthly
from bakeoff.report.html import Html, link
from bakeoff.report.measurements import measurements
from bakeoff.report.run_sections import Section

_BASIS = (
    "These figures project a real model at work on a real repository. A scripted triage costs less, because its log, "
    "its repository and its replies are all small. Set your own workload and prices in the cost notebook."
)


def cost_section(monthly: Monthly, notebooks: Collection[str]) -> Section:
    yours = link("notebook-06_cost", "Open that notebook") if "06_cost" in notebooks else ""
    basis = Html(Markup('<p class="soft">{} {}</p>').format(_BASIS, yours))
    given = monthly.sdks, monthly.usable, monthly.assumed.prices, monthly.assumed.workload
    behind = Markup('<h4 id="cost-measured">What was run to measure this</h4>') + measurements(monthly.usable, "cost.")
    return Section.of("cost", "Cost", basis, bill.monthly(*given), bill.difference(*given), Html(behind))
