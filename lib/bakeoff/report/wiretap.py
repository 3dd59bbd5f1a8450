"""What passed between a reader's program and the scripted model."""

import json
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from markupsafe import Markup

from bakeoff.core.errors import InputError
from bakeoff.probes.wiretap import Tapped
from bakeoff.report.html import Html, View, frame, templates

if TYPE_CHECKING:
    import pandas as pd

_SHOWN_CHARACTERS = 300


@dataclass(frozen=True, repr=False)
class Wiretap(Tapped, View):
    def html(self) -> Markup:
        return self._rendered("whole")

    def tool(self, name: str) -> Html:
        """How the first request described this tool, and what the model was told when it called it."""
        if not self.requests:
            return Html(self.html())
        if not (isinstance(name, str) and name):
            raise InputError(f"Give a tool's name, not {name!r}.")
        results = [text for who, text in self.requests[-1].held if who == "result"]
        return Html(self._rendered("tool", name, *self._definition(name), results))

    def _definition(self, name: str) -> tuple[str, str]:
        """Where in the request it is, and its text. An SDK may put a prefix before the name."""
        named, tools = rf"(?:\S*(?:__|\.))?{re.escape(name)}", self.requests[0].tools
        for tool in tools:
            if re.fullmatch(named, tool.name):
                return f"as the tool `{tool.name}`", f"{tool.description}\n\n{_compact(tool.schema)}".strip()
        for tool in tools:
            if section := re.search(rf"^#+ `{named}`\n.*?(?=^#+ |\Z)", tool.description, re.MULTILINE | re.DOTALL):
                return f"inside the description of the tool `{tool.name}`", section[0].strip()
        return "", ""

    def _rendered(self, macro: str, *arguments: object) -> Markup:
        module = templates().get_template("wiretap.html").make_module({"run": self, "most": _SHOWN_CHARACTERS})
        return Markup(getattr(module, macro)(*arguments))

    def to_frame(self) -> "pd.DataFrame":
        return frame([vars(moment) | {"tools": [tool.name for tool in moment.tools]} for moment in self.moments])


def _compact(value: object, depth: int = 0) -> str:
    """JSON with one line for each parameter."""
    if not (isinstance(value, dict) and value) or depth == 2:
        return json.dumps(value, ensure_ascii=False)
    lines = (f"{'  ' * (depth + 1)}{json.dumps(key)}: {_compact(item, depth + 1)}" for key, item in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{'  ' * depth}}}"
