"""Looks for a report's quotes in the CI log and in what the agent's tools printed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bakeoff.cases.case import Case
from bakeoff.core.turn import Turn
from bakeoff.logs import reading as logs
from bakeoff.triage.evidence import quoting
from bakeoff.triage.evidence.quoting import Quote, Reading
from bakeoff.triage.evidence.typed import Typed

_EXIT_CODE = re.compile(r"\W*(?:process )?exit(?:ed)?(?: with)?[ _]?(?:code|status)?[ :=]*(\d{1,3})\W*", re.IGNORECASE)
_REMARK_ON_A_COMMAND = re.compile(r"\s(?:#|\(|[-=]>|\u2192|\u2014|\.{3}|…)")
_FILE_PREFIX = re.compile(r"[\w-]*+[./][\w./-]*+:")


@dataclass(frozen=True)
class Checked:
    #: The quotes that were found, without their dress.
    real: list[str]
    faults: list[str]


def check(evidence: str, turn: Turn, case: Case) -> Checked:
    """Every claimed quote must be real, and one real quote, claimed or not, must be substantial."""
    found, search = quoting.find(evidence), _Search(turn, case)
    claimed = [quote for quote in found if quote.claimed]
    search.look_for(claimed)
    if not search.substantial:
        search.look_for([quote for quote in found if not quote.claimed])
    faults = [search.fault(quote) for quote in claimed if quote not in search.real]
    if not (faults or search.substantial):
        faults.append(
            "no quote shows anything: each is too short, a command, or the agent's own words"
            if claimed
            else "no line is quoted"
        )
    shown = [quote for quote in found if quote in search.real and (quote.claimed or quote in search.substantial)]
    return Checked(list(dict.fromkeys(search.real[quote] for quote in shown)), faults)


class _Search:
    def __init__(self, turn: Turn, case: Case) -> None:
        self._turn, self._case = turn, case
        self._echoed: set[Quote] = set()
        self.real: dict[Quote, str] = {}
        self.substantial: set[Quote] = set()

    def look_for(self, quotes: list[Quote]) -> None:
        sought = {quote: quoting.readings(quote) for quote in quotes}
        # These come first, so that a command is no evidence even where the log shows it too.
        self._among_commands(sought)
        self._in_outputs(sought)
        self._in_log(sought)

    def fault(self, quote: Quote) -> str:
        if quote in self._echoed:
            return f"typed by the agent itself: {quote.text!r}"
        if all(reading.whole_line for reading in quoting.readings(quote)):
            return f"too short to be a quote: {quote.text!r}"
        return f"not in the log or any output: {quote.text!r}"

    def _note(self, quote: Quote, reading: Reading, substantial: bool) -> None:
        if substantial:
            self.substantial.add(quote)
        if substantial or quote not in self.real:
            self.real[quote] = reading.text

    def _open(self, sought: dict[Quote, list[Reading]]) -> Iterator[tuple[Quote, Reading]]:
        """The readings that could still improve a quote's standing, judged as each one's turn comes."""
        for quote, readings in sought.items():
            for reading in readings:
                if quote not in self.substantial and (reading.substantial or quote not in self.real):
                    yield quote, reading

    def _among_commands(self, sought: dict[Quote, list[Reading]]) -> None:
        """A command that was run, or its exit code, is true but shows nothing."""
        typed = Typed()
        for call in self._turn.of("tool-call"):
            typed.add(call)
        exit_codes = {command.exit_code for command in self._turn.commands}
        for quote, reading in list(self._open(sought)):
            ending, prompted = _EXIT_CODE.fullmatch(reading.text), reading.text.startswith("$ ")
            command = _REMARK_ON_A_COMMAND.split(reading.text[2:])[0] if prompted else reading.text
            was_run = typed.ran(command) and (prompted or (reading.substantial and " " in command))
            is_the_test_command = command.split() == self._case.test_command.split()
            if was_run or is_the_test_command or (ending and int(ending[1]) in exit_codes):
                self._note(quote, reading, substantial=False)
                sought.pop(quote, None)

    def _in_outputs(self, sought: dict[Quote, list[Reading]]) -> None:
        typed = Typed()
        for event in self._turn.of("tool-call", "tool-result"):
            if event.kind == "tool-call":
                typed.add(event)
                continue
            output = _Lines(event.text)
            for quote, reading in self._open(sought):
                if not output.hold(reading):
                    continue
                said = _without_location(reading.text)
                if reading.substantial and all(map(typed.holds, quoting.OMISSION.split(said))):
                    self._echoed.add(quote)
                else:
                    self._note(quote, reading, reading.substantial and not typed.has_every_word_of(said))

    def _in_log(self, sought: dict[Quote, list[Reading]]) -> None:
        """At most two passes: one for the fragments, and one for those readings that depend on a line's bounds."""
        log = self._case.log
        fragments = {fragment for _, reading in self._open(sought) for fragment in reading.fragments}
        missing = set(logs.missing_quotes(log, fragments)) if fragments else set()
        possible = {quote: [r for r in sought[quote] if missing.isdisjoint(r.fragments)] for quote in sought}
        for quote, reading in self._open(possible):
            if len(reading.fragments) == 1 and not reading.whole_line:
                self._note(quote, reading, reading.substantial)
        for _, block in logs.blocks(log):
            if not any(self._open(possible)):
                break
            lines = _Lines(block)
            for quote, reading in self._open(possible):
                if lines.hold(reading):
                    self._note(quote, reading, reading.substantial)


class _Lines:
    """Text without spacing, in which NUL, which cleaned text never has, stands for a line break."""

    def __init__(self, text: str) -> None:
        self._text = "".join(f"\n{logs.clean(text)}\n".replace("\n", "\0").split())

    def hold(self, reading: Reading) -> bool:
        text, (first, *others) = self._text, reading.fragments
        if reading.whole_line:
            return not others and f"\0{first}\0" in text
        end = 0
        while (start := text.find(first, end)) >= 0:
            position, end = start + len(first), text.index("\0", start)
            for fragment in others:
                if (position := text.find(fragment, position, end)) < 0:
                    break
                position += len(fragment)
            else:
                return True
        return False


def _without_location(text: str) -> str:
    """A tool that reads a file back may put the file's name or a line's number before what the agent wrote there."""
    found = quoting.LOCATION.match(text) or _FILE_PREFIX.match(text)
    return text[found.end() :] if found and any(map(str.isalpha, text[found.end() :])) else text
