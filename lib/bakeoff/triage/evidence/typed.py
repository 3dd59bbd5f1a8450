"""What an agent typed into its tools, so that its own words are not taken for evidence when they come back."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from bakeoff.core.events import SHELL, Event
from bakeoff.logs.reading import comparable

_READING_TOOL = re.compile(r"grep|glob|search|^read|^ls$", re.IGNORECASE)
_HEREDOC = re.compile(r"(?<!<)<<-?\s*['\"]?(\w+)['\"]?[^\n]*+\n?(.*?)(?:^\t*\1$|\Z)", re.DOTALL | re.MULTILINE)
_QUOTED = r"""'[^']*+'|"(?:\\.|[^"\\])*+\""""
_SIMPLE_COMMAND = re.compile(rf"(?:{_QUOTED}|\\.|[<>]&|[^;&|\n(){{}}])++", re.DOTALL)
_KEYWORDS = re.compile(r"\s*+(?:(?:do|then|else|if|while|until|time|!)\s+)*+")
_SEARCH = re.compile(r"(?:xargs (?:-\S+ )*|git (?:-\S+ )*)?(?:\S*/)?(?:[efz]?grep|rg|ag)\s")
_SEARCH_THAT_WRITES = re.compile(r"<<|\$\(|--label|--replace|^rg\b.* -r ")
_PATTERN_OPTION = re.compile(
    rf"\s(?:--grep|--test-name-pattern|--testNamePattern|-run|-[SGkt])[= ]?(?:{_QUOTED})"
    r"|(?<=['\"])/[^/\n]++/(?=[p,'\" ])"  # The address of a sed or awk script.
)
_ESCAPE = re.compile(r"\\(?:e|033|x1b)\[[\d;]*m|\\[nrt]|%[sd]")


class Typed:
    """Grows call by call. All that was typed counts, except what a search was asked to look for."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._words: set[str] = set()
        self._commands: list[str] = []

    def add(self, call: Event) -> None:
        if call.tool == SHELL:
            bodies = [heredoc[2] for heredoc in _HEREDOC.finditer(call.text)]
            commands = list(_simple_commands(_HEREDOC.sub(lambda found: found[0].partition("\n")[0], call.text)))
            self._commands += map(comparable, (call.text, *commands))
            text = "\n".join([*map(_less_patterns, commands), *bodies])
        elif _READING_TOOL.search(call.tool or ""):
            return
        else:
            text = call.text
            with suppress(ValueError):
                text = json.dumps(json.loads(text), ensure_ascii=False)
        for form in (text, _ESCAPE.sub(" ", text)):
            self._texts.append(_letters_and_digits(form))
            self._words.update(_words(form))

    def holds(self, text: str) -> bool:
        """Punctuation is ignored, because a shell takes quotation marks away on the way to the output."""
        sought = _letters_and_digits(text)
        return any(sought in typed for typed in self._texts)

    def has_every_word_of(self, text: str) -> bool:
        """True of a label with a value filled in, as from `echo "run $i: exit $?"`."""
        return self._words.issuperset(_words(text))

    def ran(self, command: str) -> bool:
        """Whether a command began with this one."""
        sought = comparable(command)
        return bool(sought) and any(whole.startswith(sought) for whole in self._commands)


def _simple_commands(script: str) -> Iterator[str]:
    for command in _SIMPLE_COMMAND.findall(script):
        yield _KEYWORDS.sub("", command, count=1)


def _less_patterns(command: str) -> str:
    if _SEARCH.match(command) and not _SEARCH_THAT_WRITES.search(command):
        return ""
    return command if command.startswith(("echo", "printf")) else _PATTERN_OPTION.sub(" ", command)


def _letters_and_digits(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.casefold())
