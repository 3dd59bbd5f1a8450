"""Every run has a cap, and what can't be priced is unknown."""

import json

import pytest

from bakeoff import InputError
from bakeoff.core import registry
from bakeoff.core.cost import best_cost, read_prices
from bakeoff.core.events import Event, Result, Usage
from bakeoff.core.sdk import Limits
from bakeoff.core.turn import Turn
from bakeoff.isolation.meter import Meter

RATES = dict.fromkeys(Usage.model_fields, 1.0)
PRICES = {"cheap": dict.fromkeys(RATES, 0.1), "priced": RATES, "free": dict.fromkeys(RATES, 0.0)}
IMPOSSIBLE = Usage(input=-100_000, cache_read=200_000)


class Stops(list):
    def stop(self, failure, reason):
        self.append(reason)


def responses_until_stopped(model, usage, sdk="codex", history=()):
    """Each response has one command, with 10,000 tokens of output. None if 99 of them are not stopped."""
    stops = Stops()
    meter = Meter(registry.get(sdk), stops, Limits(turns=999, usd=1), PRICES, history)
    meter(Event(kind="session", model=model))
    for number in range(1, 100):
        meter(Event(kind="tool-call"))
        meter(Event(kind="tool-result", text="x" * 40_000))
        if usage:
            meter(Event(kind="usage", usage=usage))
        if stops:
            return number, stops[0]
    return None, ""


@pytest.mark.parametrize(
    ("model", "usage", "number", "said"),
    [
        ("unheard-of", Usage(input=100_000), 6, "500,000 tokens, in place of $1: unheard-of has no known price"),
        (None, Usage(cache_read=100_000), 6, "the model has no known price"),
        ("priced", IMPOSSIBLE, 6, "the reported usage can't be priced"),
        ("priced", None, 11, "no usage was reported"),
        ("priced", Usage(), 11, "no usage was reported"),
        ("priced", Usage(input=300_000), 4, "stopped after more than $1"),
        ("cheap", Usage(input=100_000), None, ""),
        ("free", None, None, ""),
    ],
)
def test_what_stops_a_run(model, usage, number, said):
    stopped_at, reason = responses_until_stopped(model, usage)
    assert stopped_at == number and said in reason


def test_an_sdk_that_reports_only_at_the_end_and_a_resumed_session_are_capped():
    assert responses_until_stopped("priced", None, "cursor")[0] == 11
    assert responses_until_stopped("priced", None, history=[Event(kind="prompt", text="x" * 800_000)])[0] == 4


@pytest.mark.parametrize(("sdk", "model"), [("codex", "gpt-5"), ("codex", "priced"), ("claude", "claude-haiku-4-5")])
def test_impossible_counts_give_an_unknown_cost(sdk, model):
    def cost(usage):
        result = Result(session_cost_usd=0.5 if sdk == "claude" else None)
        return best_cost(registry.get(sdk), Turn([Event(kind="usage", usage=usage)], result, model=model), PRICES)[0]

    assert cost(IMPOSSIBLE) is None and cost(Usage(output=-1, input=5)) is None and cost(Usage(input=5)) > 0


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "is empty"),
        (" \n", "is empty"),
        ('{"m": ', "is not JSON"),
        ("null", "four prices"),
        ('{"m": {"input": 1}}', "four prices"),
        (json.dumps({"m": RATES | {"output": -1}}), "output of m must be a number"),
        (None, "can't be read"),
    ],
)
def test_a_bad_prices_file_is_named(tmp_path, text, said):
    if text is not None:
        (tmp_path / "rates.json").write_text(text)
    with pytest.raises(InputError, match=f"rates.json.*{said}"):
        read_prices(str(tmp_path / "rates.json"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_prices_file_in_the_home_folder(tmp_path, monkeypatch, encoding):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "rates.json").write_text(json.dumps(PRICES), encoding=encoding)
    assert read_prices("~/rates.json") == PRICES
