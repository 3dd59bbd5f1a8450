"""The JSON objects in a text that holds other things too."""

import json
import re
from collections.abc import Iterator
from typing import Any


def objects_in(text: str, after: str = "") -> Iterator[dict[str, Any]]:
    """The outermost ones that follow the pattern `after`. The decoder finds each one's end, whatever it quotes."""
    opening, position = re.compile(rf'(?:{after})(?=\{{\s*+["}}])', re.MULTILINE | re.IGNORECASE), 0
    while start := opening.search(text, position):
        try:
            found, position = json.JSONDecoder().raw_decode(text, start.end())
        except (ValueError, RecursionError) as error:
            position = max(getattr(error, "pos", 0), start.end() + 1)
        else:
            yield found
