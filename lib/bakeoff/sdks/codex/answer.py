"""Picks the report out of a turn's messages.

The client never checks `output_schema`, and a progress message can fit it as well as the final answer does.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from bakeoff.core.json_objects import objects_in

_LINE_OR_FENCE = r"^[ \t]*+|```(?:json)?[ \t]*+"


class Answer:
    """The last message that is not marked as progress, provided that the model did no more work after it."""

    def __init__(self) -> None:
        self._text = ""
        self._marked_final = False
        self._responses_since = 0

    def message(self, text: str, phase: str | None) -> None:
        if phase in (None, "final_answer"):
            self._text, self._marked_final, self._responses_since = text, phase is not None, 0

    def tool_called(self) -> None:
        self._text = ""

    def response_ended(self) -> None:
        # Some calls have no event, and show only in that another response follows the message's own.
        self._responses_since += 1
        if self._responses_since > 1 and not self._marked_final:
            self._text = ""

    def report(self, schema: Mapping[str, Any]) -> Any:
        """The JSON, bare or set in a fence or among prose. Two different reports are none."""
        with suppress(ValueError, RecursionError):
            return json.loads(self._text)
        objects = list(objects_in(self._text, after=_LINE_OR_FENCE))
        fitting = [found for found in objects if found.keys() >= set(schema.get("required", ()))] or objects
        return fitting[0] if fitting and all(found == fitting[0] for found in fitting) else None
