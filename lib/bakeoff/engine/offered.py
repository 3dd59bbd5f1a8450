"""The answers that a prompt offers in words, as in "Say yes or no", where the request has no schema."""

import re
from collections.abc import Iterator

_BULLET = r"(?:[-*•]|\d{1,2}[.)]) +"
_WRAPPED = re.compile(r"(?<=.{50}[\w,])\n(?=[a-z\"'])(?!\S+(?::| -) )")
#: A sentence, and the lines that go with it: the paragraph after a colon, and a list.
_PASSAGE = re.compile(
    r"(?m)(\S.*?(?:(?<!\.[a-z])[.?!](?= |$)|$))"
    rf"(?=((?:(?<=:)\n?(?:\n.+){{1,50}})?(?:\n{{1,3}}{_BULLET}.*){{0,50}}))"
)
#: An agent's instructions have many lists, so only a sentence that asks for an answer is read.
_VERBS = (
    "reply|respond|answer|say|output|return|print|put|classify|categori[sz]e|label|pick|choose|select|decide|rate|score"
)
_ASKS = re.compile(
    rf"(?:^\W*+|[,:;] |\b(?:and|then|must|should|only|just|please|simply|is to|asked to|otherwise) )(?:{_VERBS})\b"
    r"|\b(?:verdict|categor(?:y|ies)|(?:end|start|begin|finish)(?: your \w+)? with|one of|(?:one|single) word)\b"
    r"|\b(?:options|labels|choices|format):",
    re.IGNORECASE,
)
_YES_OR_NO = re.compile(r"(?i)\W*+(?:is|are|was|do|does|did|has|can|could|should|will|would) .*\?")

_WORD = r"(?<![\w-])[^\W\d][\w-]*+"
_PHRASE = rf"{_WORD}(?::? {_WORD}){{0,2}}?"
_CAPITALS = r"(?!(?:ONLY|ONE|EXACTLY|JSON|MUST|ALWAYS|NEVER)\b)\b[A-Z_]{2,}+(?: [A-Z_]{2,}+\b){0,2}\b"
_TERM = rf"(?:{_CAPITALS}|{_WORD})"
_BETWEEN = r",? (?:or|OR) |, (?:and )?| ?[|/] ?"
_LIST = re.compile(
    # Where a list has a clear start and end, its members may have several words.
    rf"(?:(?<=: )|(?<=[(<[])|(?<=one of )|(?<=either )){_PHRASE}(?:(?:{_BETWEEN}){_PHRASE}){{1,20}}(?=[.?)>\]]|$)"
    rf"|(?:{_TERM}, ){{0,20}}{_TERM}(?:(?:,? (?:or|OR) | ?[|/] ?){_TERM}){{1,20}}"
)
#: This is a choice in any sentence.
_LIST_IN_CAPITALS = re.compile(rf"(?:{_CAPITALS}, ){{0,20}}{_CAPITALS}(?:(?:,? or | ?[|/] ?){_CAPITALS}){{1,20}}")
_ALONE = (
    re.compile(rf"(?<!\w)(?:[`'\"“]|\*\*|<\w+>)({_PHRASE})[.!]?(?:[`'\"”](?![\w:])|\*\*|</\w+>)"),
    re.compile(rf"({_CAPITALS})(?!:)"),
    re.compile(rf"(?i)\b(?:{_VERBS}|with|word|only|as):? (yes|no|true|false)\b"),
)
#: What a line of a list starts with, or the line that is a whole list.
_ITEM = re.compile(
    rf"(?m)^(?:{_BULLET})?[`'\"*]*+"
    rf"({_PHRASE}(?=[`'\"*:]| [-–—=] | \()|{_WORD}$|{_PHRASE}(?:(?:{_BETWEEN}){_PHRASE}){{1,20}}$)"
)
_RANGE = re.compile(r"\b(\d{1,3}(?:\.0)?) ?(?:\([^()]*\) )?(?:to|and|or|-|–) ?(\d{1,3}(?:\.0)?)\b")
_LABEL = re.compile(r"(?<!^)(?<! or )\b[A-Z]\w+(?: [A-Za-z]\w+)?: ")
_SHOWS_A_FORM, _MOST_OF_A_FORM = re.compile(r"(?i)\b(?:tags?|xml|format|form)\b"), 400


def offered_in(prompt: str) -> list[str]:
    """Each alone, and in the tags or after the label that the prompt asks for."""
    prompt = _WRAPPED.sub(" ", "\n".join(map(str.strip, prompt.splitlines())))
    choices = _LIST_IN_CAPITALS.findall(re.sub("[`'\"*]", "", prompt))
    words, lines = [word for members in choices for word in re.split(_BETWEEN, members)], list[str]()
    for passage in _PASSAGE.finditer(prompt):
        said, items = passage.groups()
        if _ASKS.search(said):
            words += _words(said, items)
            shown = _MOST_OF_A_FORM if said.endswith(":") and _SHOWS_A_FORM.search(said) else 0
            lines += _lines(prompt[passage.start() : passage.end() + shown])
        elif _YES_OR_NO.fullmatch(said):
            words += [*_words(said, items)] or ["yes", "no"]
    words, form = [word.rpartition(": ")[2] for word in words], "\n".join(dict.fromkeys(lines))
    return list(dict.fromkeys([*words, *(form.format(word) for word in words if form)]))


def named_in(description: str) -> list[str]:
    """The single words that a parameter's description lists or quotes."""
    return [word for word in _words(description, description) if word.isidentifier()]


def _words(said: str, items: str) -> Iterator[str]:
    for members in (*_LIST.findall(said), *_ITEM.findall(items)):
        yield from re.split(_BETWEEN, members)
    yield from (word for pattern in _ALONE for word in pattern.findall(said))
    yield from (end for ends in _RANGE.findall(said) for end in ends)


def _lines(form: str) -> Iterator[str]:
    """Of an answer in this form, with `{0}` for the word."""
    tags = re.findall(r"</?(\w+)>" if re.search(r"\btags?\b", form) else r"</(\w+)>", form)
    yield from (f"<{tag}>{{0}}</{tag}>" for tag in tags)
    yield from (f"{label}{{0}}" for label in _LABEL.findall(form))
