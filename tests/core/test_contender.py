"""Contenders' names, as they are typed."""

import pytest
from support import ROOT

from bakeoff import InputError
from bakeoff.core import contender
from bakeoff.core.results import ResultsFolder


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Claude:A, claude:a,codex,CODEX", [("claude:A", "A"), ("claude:a", "a"), ("codex", None)]),
        ("codex:gpt-oss:20b", [("codex:gpt-oss:20b", "gpt-oss:20b")]),
        ('["claude:sonnet[1m]", "codex:org/m"]', [("claude:sonnet[1m]", "sonnet[1m]"), ("codex:org/m", "org/m")]),
        ("[claude,codex]", [("claude", None), ("codex", None)]),
    ],
)
def test_a_name_is_split_at_its_first_colon(typed, expected):
    assert [(one.name, one.model) for one in contender.select(typed)] == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sweep --sdks=claude --model=a,b", "--sdks claude:a,claude:b"),
        ("sweep --sdks=claude:a --model=b", "already has a model"),
        ("sweep --sdks=claude,codex --model=b", "claude:MODEL,codex:MODEL"),
        ("sweep --sdks=claude:", "claude:MODEL"),
        ("probe --sdks=clod:a", "Unknown SDK 'clod'"),
        ("triage --sdk=claude:a,claude:b --repo=. --log=x --test-command=x", "--sdk takes one name"),
        ("triage --sdk=claude:a --model=b --repo=. --log=x --test-command=x", "already has a model"),
    ],
)
def test_an_unclear_choice_is_refused_with_the_right_form(bakeoff, results, arguments, message):
    code, _, error = bakeoff(*arguments.split(), f"--out={results.path}")
    assert code == 2 and message in error and not list(results.runs.glob("*"))


def unchanged(options):
    return options


def test_a_named_contender_stands_wherever_an_sdk_does(monkeypatch):
    monkeypatch.setattr(contender, "NAMED", {})
    ours = contender.contender("ours", "codex", recipe=unchanged)
    first, second, _ = chosen = contender.select("ours,ours:big,codex")
    assert first == ours and (second.model, second.recipe) == ("big", ours.recipe)
    assert [sdk.name for sdk in contender.sdks_of(chosen)] == ["codex"]
    for name, recipe in (("codex", None), ("a:b", None), ("fine", "not a function")):
        with pytest.raises(InputError):
            contender.contender(name, "codex", recipe=recipe)


def test_an_old_record_is_a_contender_with_no_model_chosen():
    records = list(ResultsFolder(ROOT / "tests/format-1").records())
    assert records and all(record.contender == record.sdk for record in records)


def test_init_writes_the_model_as_text(bakeoff, tmp_path):
    assert bakeoff("init", tmp_path, "--sdk=cursor:a`b`")[0] == 0
    workflow = (tmp_path / ".github/workflows/bakeoff-triage.yml").read_text()
    assert "--sdk 'cursor:a`b`' " in workflow and "CURSOR_MODEL_ID" not in workflow
    assert bakeoff("init", tmp_path, "--sdk=codex:${{secrets.X}}")[0] == 2


@pytest.mark.parametrize(("sdk", "said"), [("claude", "takes low, medium"), ("cursor", "has no such setting")])
def test_an_effort_that_the_sdk_lacks_is_refused(sdk, said):
    with pytest.raises(InputError, match=said):
        contender.contender("mine", sdk, effort="ultra")
