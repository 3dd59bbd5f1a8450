"""The JSON objects in a text that holds other things too."""

import json
import random

import pytest

from bakeoff.core.json_objects import objects_in


def test_each_object_is_found_whole_whatever_it_quotes_and_however_it_is_indented():
    chance = random.Random(3)
    noise = ["", "done", "{name}", "f() {", "}", '{"cut": "short', "[1, 2]", "```json", "{'python': 1}"]

    def value(depth):
        plain = [1, None, "}", '{"a": 1}', "```\n{"]
        return chance.choice(plain + ([[value(depth - 1)], {"in": value(depth - 1)}] if depth else []))

    for _ in range(300):
        objects = [{name: value(3) for name in "ab"[: chance.randint(0, 2)]} for _ in range(chance.randint(0, 3))]
        text = "".join(
            f"{chance.choice(noise)}\n{json.dumps(each, indent=chance.choice([None, 0, 2]))}\n" for each in objects
        )
        assert list(objects_in(text)) == list(objects_in(text, after="^")) == objects, text


def test_only_those_that_follow_the_pattern():
    assert list(objects_in('{"a": broken\n{"b": 2}\n' * 9000, after="^")) == [{"b": 2}] * 9000
    assert list(objects_in('It sent {"a": 1}\n{"b": 2}', after="^")) == [{"b": 2}]


@pytest.mark.parametrize("bad", ['{"a":' * 3000, '{"a": ' + "9" * 5000 + "}"], ids=["too deep", "too long a number"])
def test_one_that_python_cannot_hold_is_passed_over(bad):
    assert list(objects_in(f'{bad} and\n{{"b": 2}}')) == [{"b": 2}]
