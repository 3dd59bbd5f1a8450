"""Text from a log or an agent, made safe to store, to print and to put in Markdown."""

import re
from typing import Any

_SURROGATE = re.compile("[\ud800-\udfff]")
#: GitHub, Azure Pipelines and TeamCity obey these anywhere in a line, and GitHub obeys `::` at its start.
_CI_COMMAND = re.compile(r"(##)(?=(?:vso|teamcity)?\[)|^(\s*:)(?=:)")
#: A backtick next to a span would move its bounds, and so would a pipe in a table.
_CODE_SPAN = re.compile(r"((?<![`\\])`[^`|]+`(?!`))")
_MARKUP = re.compile(r"[&<`|\\\[\]*~]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = {"&": "&amp;", "<": "&lt;", "`": "&#96;", "\\": "&#92;"}
#: GitHub finds mentions and bare addresses after it has undone backslashes, so only a character between stops it.
_AUTOLINK = re.compile(r"@|:(?=//)|www(?=\.)|#(?=\d)", re.IGNORECASE)


def well_formed(value: Any) -> Any:
    """A text, or JSON data, with U+FFFD for each half of a surrogate pair, which JSON can spell and UTF-8 can't."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {well_formed(key): well_formed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [well_formed(item) for item in value]
    return value


def printable(text: str) -> str:
    """One line that can neither move the cursor nor give the CI service a command."""
    return without_ci_commands(_visible(text))


def without_ci_commands(line: str) -> str:
    return _CI_COMMAND.sub(r"\1\2 ", line)


def fenced(text: str, language: str = "text") -> str:
    """A Markdown block that shows the text as it is, and that nothing in the text can end."""
    shown = "\n".join(_visible(line.expandtabs(4)).rstrip() for line in text.rstrip().split("\n"))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", shown))])
    return f"{fence}{language}\n{shown}\n{fence}"


def inline(text: str) -> str:
    """For the middle of a Markdown line or a table's cell: `code` stays code, and nothing is a link, tag or mention."""
    parts = _CODE_SPAN.split(" ".join(_visible(text).split()))
    parts[::2] = map(_escaped, parts[::2])
    return "".join(parts)


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: _ENTITIES.get(found[0], f"\\{found[0]}"), _AUTOLINK.sub("\\g<0>\u200b", text))


def _visible(text: str) -> str:
    return text if text.isprintable() else "".join(character if character.isprintable() else " " for character in text)
