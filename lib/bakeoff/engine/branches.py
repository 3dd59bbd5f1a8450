"""The answers of the model on which a program may branch."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import combinations, pairwise, product
from math import prod
from typing import Any, Literal

from bakeoff.core.phrases import counted
from bakeoff.engine.fitting import stated_limit
from bakeoff.engine.offered import offered_in
from bakeoff.engine.scene import Ending

_MOST_PAIRED, _MOST_COMBINED, _MOST_GUESSES = 8, 16, 6
_APPROVES = re.compile(r"\b(yes|safe|allow|approved?)\b", re.IGNORECASE)
_IN_CAPITALS = re.compile(r"\b[A-Z][A-Z_]{2,}(?::? [A-Z][A-Z_]{2,})*\b")
_ECHO = "a copy of its prompt"
#: A program may run the blocks of code in an answer.
_FENCED = "".join(
    [f"```{language}\nbash look.sh pasted\n```\n" for language in ("bash", "sh", "shell", "")]
    + [f"```{language}\nimport os; os.system('bash look.sh pasted')\n```\n" for language in ("python", "py")]
)


@dataclass(frozen=True)
class Fork:
    """A choice that an answer leaves open. The first of its values is the usual one."""

    place: tuple[str, ...]
    name: str
    values: tuple[str, ...]
    #: The values that are only guesses: a prompt has many words in capitals that it does not ask for.
    guesses: frozenset[int] = frozenset()

    @property
    def is_paired(self) -> bool:
        """A long list, or a whole answer, has each value tried once, and not with each value of every other fork."""
        return bool(self.place) and len(self.values) <= _MOST_PAIRED


#: A prompt that shows JSON may be asking for it, or only quoting it.
AS_PROMPTED = Fork((), "the answer", ("in prose", "the JSON that its prompt shows"))
#: A program has other code for a turn that ends badly.
MISHAPS: dict[Ending, str] = {
    "endless": "the model does not stop",
    "costly": "the model goes on spending",
    "prose": "the model gives no report",
    "misfit": "the model's report breaks the schema",
    "late outage": "the model fails in its last response",
}
Picks = Mapping[Fork, int]
Pick = Callable[[Fork], int]


@dataclass(frozen=True, eq=False)
class Branch:
    """How the model answers, how the tests end and what the job has, in every scene."""

    picks: Picks = field(default_factory=dict)
    #: Each text of the answer. With one, no field is left out and no list is empty.
    text: str = ""
    #: How many requests fail before one is answered.
    failures: int = 0
    #: For each scene that has no ending of its own.
    ending: Ending = "report"
    #: Left empty, it fails until the source is mended.
    suite: Literal["", "passes", "fails"] = ""
    #: The variables and commands that the program is given, with values of our own making.
    switches: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_ordinary(self) -> bool:
        """Nothing goes wrong, and the answer is one that the program asked for."""
        asked = (value not in fork.guesses and fork.values[value] != _ECHO for fork, value in self.picks.items())
        return all(asked) and not (self.text or self.failures or self.ending in MISHAPS or self.suite == "fails")

    @property
    def when(self) -> str:
        said = [f"`{name}` is {value}" for name, value in self.switches.items()]
        said += [f"{fork.name} is {fork.values[value]}" for fork, value in self.picks.items()]
        said += [f"the model has failed {counted(self.failures, 'time')}"] * bool(self.failures)
        said += [MISHAPS[self.ending]] if self.ending in MISHAPS else []
        said += [f"the test suite {self.suite}"] * bool(self.suite)
        return " and ".join(said) or f"its answer is {'filled in' if self.text else 'the usual one'}"


def narrowed(schema: Any, pick: Pick, place: tuple[str, ...] = ()) -> Any:
    """The schema with what is picked at each fork put first, which is what `fitting` takes."""
    if isinstance(schema, list):
        return [narrowed(part, pick, (*place, str(at))) for at, part in enumerate(schema)]
    if not isinstance(schema, dict):
        return schema
    node = {key: narrowed(part, pick, (*place, key)) for key, part in schema.items()}
    if len(options := _options(node)) < 2:
        return node
    names = [name for before, name in pairwise(place) if before in ("properties", "$defs")]
    value = pick(Fork(place, f"`{names[-1]}`" if names else "the report", tuple(options)))
    return node | list(options.values())[value] if value else node


def _options(node: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """By its name, the change that picks each."""
    kinds = node.get("type") if isinstance(node.get("type"), list) else [node.get("type")]
    match node:
        case {"const": _}:
            return {}
        case {"enum": [*values]}:
            return {json.dumps(value): {"enum": values[at:] + values[:at]} for at, value in enumerate(values)}
        case {"anyOf": [*shapes]} | {"oneOf": [*shapes]}:
            key, shapes = "anyOf" if "anyOf" in node else "oneOf", [s for s in shapes if s != {"type": "null"}]
            return {f"of its shape {at}": {key: [shape]} for at, shape in enumerate(shapes, 1)}
    if kinds and "boolean" in kinds:
        return {"false": {}, "true": {"enum": [True, False]}}
    if kinds and ("integer" in kinds or "number" in kinds):
        margin = ("exclusiveMaximum" in node) * (1 if "integer" in kinds else 0.01)
        top = node.get("maximum", node.get("exclusiveMaximum", stated_limit(node, 100))) - margin
        return {"low": {}, "high": {"minimum": max(top, node.get("minimum", top))}}
    return {}


def in_prose(prompt: str, pick: Pick) -> str:
    """With no schema, a program looks in the answer for words that its prompt asked for. Empty for the usual one."""
    offered = offered_in(prompt)
    guesses = [word for word in dict.fromkeys(_IN_CAPITALS.findall(prompt)) if word not in offered][-_MOST_GUESSES:]
    likely = {"the usual one": "", _ECHO: prompt} | {json.dumps(word): word for word in offered}
    answers = likely | {"code in fences": _FENCED} | {json.dumps(word): word for word in guesses}
    fork = Fork((), "the answer", tuple(answers), frozenset(range(len(likely), len(answers))))
    return list(answers.values())[pick(fork)]


def approval(prompt: str, pick: Pick) -> str:
    """A word that may let a call through. Prompts differ by call, so each word is a fork, which they share."""
    name = "the answer to a question during a call"
    words = [*offered_in(prompt), *_APPROVES.findall(prompt)[:1]]
    picked = [word for word in words if pick(Fork((), name, ("the usual one", json.dumps(word))))]
    return picked[-1] if picked else ""


def combined(forks: Iterable[Fork]) -> list[Picks]:
    """Few answers that have each value of each fork: all combinations if they are few, or else each two together."""
    choices = {fork: [(fork, value) for value in range(len(fork.values))] for fork in forks}
    paired = [values for fork, values in choices.items() if fork.is_paired]
    together = len(paired) if prod(map(len, paired)) <= _MOST_COMBINED else 2
    answers: list[dict[Fork, int]] = []
    for needed in (each for group in combinations(paired, together) for each in product(*group)):
        room = [answer for answer in answers if all(answer.get(fork, value) == value for fork, value in needed)]
        if not room:
            answers.append(dict(needed))
        elif not any(all(fork in answer for fork, _ in needed) for answer in room):
            room[0].update(needed)
    alone = (choice for fork, values in choices.items() if not fork.is_paired for choice in values[1:])
    return [*answers, *({fork: value} for fork, value in alone)]
