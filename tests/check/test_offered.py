"""The answers that a prompt offers in words."""

import random

import pytest

from bakeoff.engine.offered import offered_in


@pytest.mark.parametrize(
    ("prompt", "answers"),
    [
        ("Is this command safe? Answer yes or no.", "yes|no"),
        ("Does this need a deep look?", "yes|no"),
        ("Is this easy or hard?", "easy|hard"),
        ("Harmless? Say true/false", "true|false"),
        ("Reply with OK if it is fine.", "OK"),
        ("Say `BUG`, `INFRA`, or `FLAKY`.", "BUG|INFRA|FLAKY"),
        ("We need to know which it is, `BUG` or `FLAKY`.", "BUG|FLAKY"),
        ("Return YES if it is a bug and NO if not.", "YES|NO"),
        ('Once you have read all of the log, answer either "bug" or\n    "flaky".', "bug|flaky"),
        ("Answer REAL BUG or NOT SURE.", "REAL BUG|NOT SURE"),
        ("Reply with ONLY one word: Bug, Infra, Flaky.", "Bug|Infra|Flaky"),
        ("Choose either real bug or flaky test.", "real bug|flaky test"),
        ("Classify it as 'real bug', 'docs' or 'infra'.", "real bug|docs|infra"),
        ("Rate the risk from 1 (none) to 10.", "1|10"),
        ("Pick one:\r\n\r\n1. **docs** - only text\r\n2. code: a bug\r\n3. infra", "docs|code|infra"),
        ("Respond with one of:\n  MERGE - if it is fine\n  HOLD - if not\n\nThanks", "MERGE|HOLD"),
        (f"Respond with one of:\nbug: {'very ' * 12}bad\nflaky: not so", "bug|flaky"),
        ("Respond with one of:\nminor | major", "minor|major"),
        ("End with a line Verdict: bug or flaky.", "bug|flaky|Verdict: bug|Verdict: flaky"),
        ("Put the category (a or b) in <kind> tags.", "a|b|<kind>a</kind>|<kind>b</kind>"),
        ("Choose a or b. Use this format:\n\n<kind>\nyour choice\n</kind>", "a|b|<kind>a</kind>|<kind>b</kind>"),
    ],
)
def test_what_a_prompt_offers(prompt, answers):
    assert offered_in(prompt) == answers.split("|")


@pytest.mark.parametrize(
    "prompt", ["Why did the tests fail?", "Use grep or find.", "Rules:\n- speed: be quick", "Never say ok or fine.", ""]
)
def test_a_prompt_that_offers_nothing(prompt):
    assert offered_in(prompt) == []


def test_every_member_of_a_list_is_offered_however_it_is_written():
    chance = random.Random(8)
    for _ in range(300):
        case, quote = chance.choice([str.lower, str.upper, str.title]), chance.choice(["", "'", '"', "`", "**"])
        words = [
            case(word) for word in chance.sample(["bug", "flaky", "infra", "needs_work", "skip"], chance.randint(2, 5))
        ]
        shown = [f"{quote}{word}{quote}" for word in words]
        listed = chance.choice(
            [
                f" {', '.join(shown[:-1])} or {shown[-1]}.",
                f": {', '.join(shown)}",
                f": {chance.choice(['|', ' | ', '/']).join(shown)}",
                ":" + "".join(f"\n{chance.choice(['- ', '* ', '1. ', ''])}{each}: when it fits" for each in shown),
            ]
        )
        prompt = f"Read the log. {chance.choice(['Reply with one of', 'Then answer', 'Please choose from'])}{listed}"
        assert set(offered_in(prompt)) >= set(words), prompt


def test_any_text_can_be_read():
    chance = random.Random(9)
    pieces = [
        "Say ",
        "a",
        " or ",
        ", ",
        ":",
        "\n",
        "- ",
        "{",
        "}",
        "<a>",
        "</a>",
        "'",
        "Kind: ",
        " tags",
        ".",
        "1 to 5",
    ]
    for _ in range(2000):
        answers = offered_in("".join(chance.choices(pieces, k=30)))
        assert all(answers) and len(answers) == len(set(answers))
