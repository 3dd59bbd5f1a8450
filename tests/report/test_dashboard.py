"""The figures that a sweep prints."""

import csv
import random

import pytest
from support import a_record

from bakeoff import InputError
from bakeoff.analysis.stats import Paired, wilson
from bakeoff.core import registry
from bakeoff.core.cost import price, read_prices
from bakeoff.core.events import Usage
from bakeoff.core.findings import Figure
from bakeoff.core.record import Gate
from bakeoff.report import bill
from bakeoff.report.dashboard import Dashboard
from bakeoff.report.export import as_csv


def runs(sdk, right, wrong, repeats=1, **fields):
    verdicts = ["flaky"] * right + ["infra"] * wrong
    return [a_record(sdk, str(n), verdict, **fields) for n, verdict in enumerate(verdicts) for _ in range(repeats)]


def summary(records):
    return Dashboard(records).summary().to_frame().iloc[0]


@pytest.mark.parametrize(("right", "of", "ends"), [(81, 263, (0.2553, 0.3662)), (0, 20, (0, 0.1611))])
def test_wilson_gives_newcombes_published_intervals(right, of, ends):
    assert wilson(right / of, of) == pytest.approx(ends, abs=1e-4)


def test_the_interval_covers_the_truth_when_repeats_are_dependent():
    chance, covered = random.Random(1), 0
    for _ in range(2000):
        ease = [chance.betavariate(0.7, 0.3) for _ in range(24)]
        low, high = wilson(sum(chance.random() < case for case in ease for _ in range(5)) / 120, 24)
        covered += low <= 0.7 <= high
    assert covered >= 0.95 * 2000


def test_repeats_do_not_narrow_the_interval():
    once, ten_times = (summary(runs("claude", 17, 7, repeats))["Agreement (95%)"] for repeats in (1, 10))
    assert once == ten_times == "71% (51% to 85%)"


@pytest.mark.parametrize(("wins", "losses", "p"), [(0, 0, 1), (5, 0, 1 / 16), (1, 9, 22 / 1024), (3, 3, 1)])
def test_the_sign_test(wins, losses, p):
    assert Paired(24, wins, losses).p_value == pytest.approx(p)


@pytest.mark.parametrize(
    ("worse", "evidence", "reading"),
    [
        (5, "live", "can't tell yet"),
        (6, "live", "claude (live) agrees more often"),
        (20, "observed", "can't tell yet: no model was run"),
    ],
)
def test_a_winner_is_named_only_on_enough_live_cases(worse, evidence, reading):
    records = runs("claude", 24, 0, 10, evidence=evidence) + runs("codex", 24 - worse, worse, 10, evidence=evidence)
    assert Dashboard(records).paired().rows[0][-1] == reading


def test_failed_runs_stay_in_the_denominator_and_in_the_cost():
    refused = [Gate(name="evidence", passed=False, detail="")]
    records = [
        a_record(case="a", verdict_cost_usd=0.1),
        a_record(case="b", verdict_cost_usd=0.2, status="rejected", gates=refused),
        a_record(case="c", verdict_cost_usd=0.3, status="provider-error", report=None),
    ]
    assert summary(records)["Cost per accepted verdict"] == "$0.6000"
    records.append(a_record(case="d", status="harness-error", report=None))
    row, failures = summary(records), Dashboard(records).failures().to_frame().iloc[0]
    assert row["Agreement (95%)"].startswith("25%") and row["Harness errors"] == 1
    assert row["Cost per accepted verdict"] == "at least $0.6000 (1 of unknown cost)"
    assert (failures["rejected by evidence"], failures["provider-error"], failures["limit"]) == (1, 1, 0)


def test_an_unknown_cost_is_not_zero():
    assert summary([a_record()])["Cost per accepted verdict"] == "cost unknown"
    assert price(registry.get("codex"), "no-such-model", Usage(input=5), {}) is None


def test_live_and_offline_runs_and_versions_are_never_pooled():
    records = [a_record(), a_record(evidence="observed"), a_record(sdk_version="2")]
    assert len({entrant.name for entrant in Dashboard(records).entrants}) == 3


def test_a_changed_default_model_is_not_pooled_and_a_run_with_no_model_still_counts():
    models = [None, "old", None, "new"]
    records = [a_record(case=str(day), model=model, started=f"2026-01-0{day}") for day, model in enumerate(models, 1)]
    assert [(e.name.split()[2], len(e.runs)) for e in Dashboard(records).entrants] == [("old", 3), ("new", 1)]


def test_a_cell_is_never_a_formula():
    record = a_record(case="=cmd|' /c calc'!A0", status="rejected", report={"category": "@SUM(1)"}, detail="\t-1,\n2")
    [row] = csv.DictReader(as_csv([record]).splitlines(keepends=True))
    assert [row[name] for name in ("case", "category", "detail")] == ["'=cmd|' /c calc'!A0", "'@SUM(1)", "'\t-1,\n2"]


def test_the_price_table_is_given_counts_that_do_not_overlap():
    def cost(**counts):
        return price(registry.get("claude"), "claude-sonnet-4-5", Usage(**counts), {})

    assert [cost(**{name: 1000}) for name in Usage.model_fields] == pytest.approx([0.003, 0.0003, 0.00375, 0.015])
    assert cost(input=1000, cache_read=1000) == pytest.approx(0.0033)


@pytest.mark.parametrize("prices", ["{", {"m": {"input": 1}}, {"m": dict.fromkeys(Usage.model_fields, -1)}, [1]])
def test_bad_prices_are_refused(prices):
    with pytest.raises(InputError):
        read_prices(prices)


def test_the_monthly_bill_by_hand():
    def figure(name, **fields):
        return Figure(name=f"cost.{name}", sdk="codex", sdk_version="1", evidence="observed", **fields)

    figures = [figure("ledger", rows=[{"model": "m", "responses": [{"cache_write": 0}]}])]
    for setup, size in (("default", 12_000), ("trimmed", 0)):
        figures += [figure(f"overhead.{setup}.{what}", value=size) for what in ("prompt", "tools")]
    prices = {"m": {"input": 10, "cache_read": 0, "cache_write": 0, "output": 100}}
    workload = bill.Workload.checked(runs_per_day=100, cache_hit_rate=0.5, requests_per_run=1)
    # Half of 6,000 + 4,000 tokens at $10 a million, and 300 at $100, is 8 cents a run.
    table = bill.monthly(["codex", "cursor"], figures, prices, workload)
    assert table.rows[0][2:] == ["your override", "≈$0.0800", "≈$240", "≈$150"] and table.rows[1][-1] == "unknown"
    assert "not a charge" in table.footnote


@pytest.mark.parametrize(
    ("ending", "reading"),
    [
        ({"status": "provider-error"}, "can't tell yet: the lead rests on"),
        ({"status": "harness-error"}, "can't tell yet: the lead rests on"),
        ({"status": "provider-error", "cause": "context-full"}, "claude (live) agrees more often"),
        ({"status": "limit"}, "claude (live) agrees more often"),
    ],
)
def test_an_outage_names_no_winner(ending, reading):
    records = [a_record(case=str(n)) for n in range(8)] + [a_record("codex", str(n), **ending) for n in range(8)]
    assert Dashboard(records).paired().rows[0][-1].startswith(reading)


@pytest.mark.parametrize(("sdk", "rows"), [("program", 1), ("claude", 2)])
def test_a_program_that_chooses_its_model_by_the_case_has_one_row(sdk, rows):
    records = [a_record(sdk, "easy", model="small"), a_record(sdk, "hard", "infra", model="large")]
    assert len(Dashboard(records).summary().rows) == rows
