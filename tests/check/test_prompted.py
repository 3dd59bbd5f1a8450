"""The JSON that a prompt asks for."""

import json
import random

import pytest

from bakeoff.engine.branches import combined, narrowed
from bakeoff.engine.fitting import fitting
from bakeoff.engine.prompted import schema_in


def answers(prompt):
    schema, forks = schema_in(prompt), []
    narrowed(schema, forks.append)
    return [fitting(narrowed(schema, picks.get), text="x") for picks in combined(forks)]


@pytest.mark.parametrize(
    ("shown", "values"),
    [
        ('{"a": "bug|flaky"}', ["bug", "flaky"]),
        ('{"a": "<bug | flaky>"}', ["bug", "flaky"]),
        ('{\r\n  "a": "bug" or "flaky"\r\n}', ["bug", "flaky"]),
        ('{"a": true|false}', [False, True]),
        ('{"a": <boolean>}', [False, True]),
        ('{"a": 0.8}', [0.8, 0, 1]),
        ('{"a": 0.0-1.0}', [1, 0]),
        ('{"a": <number from 0 to 100>}', [100, 0]),
        ('{"a": ["test", ...]}', [["x"]]),
        ('{"a": [{"b": false}]}', [[{"b": False}], [{"b": True}]]),
        ('{"a": <one sentence, at most>}', ["x"]),
        ('{"a": "why", // in short\n}', ["x"]),
        ('Not {"b": 1}, but {"properties": {"a": {"type": "integer", "minimum": 3, "maximum": 5}}}', [3, 5]),
    ],
)
def test_what_a_prompt_shows(shown, values):
    assert answers(f"Reply with JSON only:\n```\n{shown}\n```") == [{"a": value} for value in values]


@pytest.mark.parametrize("prompt", ['The log has {"a": 1}.', "Reply in JSON.", 'JSON {"a', "JSON" + '{"a":' * 3000])
def test_a_prompt_that_shows_none_or_does_not_ask_for_it(prompt):
    assert schema_in(prompt) == {}


def test_an_answer_has_the_fields_of_any_example():
    chance = random.Random(5)

    def example(depth):
        plain = [1, 0.5, True, None, "a b", "a, b: {c}"]
        nested = [[example(depth - 1)], {"n": example(depth - 1)}] if depth else []
        return chance.choice(plain + nested)

    def shape(value):
        if isinstance(value, dict):
            return {name: shape(each) for name, each in value.items()}
        return [shape(value[0])] if isinstance(value, list) else isinstance(value, bool)

    for _ in range(200):
        shown = {name: example(2) for name in "abc"}
        prompt = f"Answer in JSON, like {json.dumps(shown, indent=chance.choice([None, 2]))}. Be brief."
        assert {json.dumps(shape(each)) for each in answers(prompt)} == {json.dumps(shape(shown))}, prompt


def test_a_rule_of_slashes_after_a_comma_is_a_comment():
    assert answers('Reply in JSON: {"a": "why", ' + "/" * 80 + '\n"b": true}')[0] == {"a": "x", "b": False}
