"""Where the gap between two SDKs' bills comes from, and figures that were stored without their set-up."""

from pathlib import Path

import pytest

from bakeoff.analysis import drift
from bakeoff.analysis.bill import Workload, causes, profile
from bakeoff.core.findings import Figure
from bakeoff.report import bill
from bakeoff.report.findings import Findings

WORKLOAD = Workload(cache_hit_rate=0.5, requests_per_run=1, tokens_added_per_request=0, output_tokens_per_request=0)
RATES = {"input": 10, "cache_read": 0, "cache_write": 10, "output": 0}


def measured(sdk, prompt=0, tools=0, requests=1):
    def figure(name, **fields):
        return Figure(name=f"cost.{name}", sdk=sdk, sdk_version="1", evidence="observed", **fields)

    ledger = figure("ledger", rows=[{"model": f"{sdk}-model", "responses": [{"cache_write": 0}] * requests}])
    return [ledger, figure("overhead.default.prompt", value=prompt), figure("overhead.default.tools", value=tools)]


def split(rates, **sizes):
    figures, prices = measured("claude") + measured("codex", **sizes), {"claude-model": RATES, "codex-model": rates}
    first, second = (profile(sdk, "default", figures, prices) for sdk in ("claude", "codex"))
    return causes(first, second, WORKLOAD), second.run(WORKLOAD) - first.run(WORKLOAD)


# The first SDK's run is half of 4,000 tokens at $10 a million: 2 cents.
@pytest.mark.parametrize(
    ("cause", "dollars", "rates", "sizes"),
    [
        ("system prompt", 0.005, {}, {"prompt": 4000}),
        ("tool definitions", 0.01, {}, {"tools": 8000}),
        ("requests", 0.04, {}, {"requests": 3}),
        ("cache", 0.002, {"cache_read": 1}, {}),
        ("cache", 0.005, {"cache_write": 12.5}, {}),
        ("price", 0.02, {"input": 20, "cache_write": 20}, {}),
    ],
)
def test_one_change_is_put_down_to_its_own_cause(cause, dollars, rates, sizes):
    amounts, _ = split(RATES | rates, **sizes)
    assert amounts == pytest.approx(dict.fromkeys(amounts, 0) | {cause: dollars})


def test_the_causes_add_up_to_the_gap():
    amounts, gap = split(RATES | {"input": 3, "cache_read": 1}, prompt=4000, tools=9000)
    assert sum(map(bool, amounts.values())) == 4 and sum(amounts.values()) == pytest.approx(gap)


def test_a_model_with_no_price_leaves_price_and_sum_unknown():
    figures = measured("claude") + measured("codex", prompt=4000)
    rows = bill.difference(["claude", "codex"], figures, {"codex-model": RATES}, WORKLOAD).rows
    assert [row[-1] for row in rows[:5]] == ["-$0.0050", "+$0.0000", "+$0.0000", "unknown", "unknown"]
    assert rows[5][0] == "The largest known cause: system prompt." and "unknown" in rows[5][-1]


def test_figures_of_format_1_still_show():
    findings = Findings(drift.load(Path(__file__).parents[1] / "format-1"))
    assert findings.plot_overhead().png and findings.monthly_bill().rows[0][4].startswith("≈$")
    assert findings.cost_difference().rows[-1][0].startswith("The largest cause")
