"""The JSON objects in a text that holds other things too."""

import json
import re
from collections.abc import Iterator
from typing import Any


def objects_in(text: str, after: str = "") -> Iterator[dict[str, Any]]:
    """The outermost ones that follow the pattern `after`. The decoder finds each one's end, whatever it quotes."""
    opening, position = re.compile(rf'(?:{after})(?=\{{\s*+["}}])', re.MULTILINE | re.IGNORECASE), 0
    rest, skipped = text, 0
    while start := opening.search(text, position):
        # Each error counts the lines before it, so the decoder is not given all that is behind us.
        if start.end() - skipped > 2**16:
            rest, skipped = text[start.end() :], start.end()
        try:
            found, end = json.JSONDecoder().raw_decode(rest, start.end() - skipped)
        except (ValueError, RecursionError) as error:
            position = max(skipped + getattr(error, "pos", 0), start.end() + 1)
        else:
            position = skipped + end
            yield found
