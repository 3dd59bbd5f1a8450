"""A reader's own experiment, with all that it printed."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from markupsafe import Markup

from bakeoff.probes.attempt import Attempted
from bakeoff.report.html import View, frame, templates

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_CHARACTERS, _SHOWN_LINES = 400, 8


@dataclass(frozen=True, repr=False)
class Attempt(Attempted, View):
    def html(self) -> Markup:
        return Markup(templates().get_template("attempt.html").render(attempt=self, opening=_opening))

    def to_frame(self) -> "pd.DataFrame":
        return frame([vars(event) for event in self.events])


def _opening(text: str) -> str:
    return "\n".join(text[:_SHOWN_CHARACTERS].split("\n")[:_SHOWN_LINES])
