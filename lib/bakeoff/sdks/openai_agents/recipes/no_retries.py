from openai import AsyncOpenAI

from ..parts.started import Started
from ..parts.through import through


def start() -> Started:
    return through(AsyncOpenAI(max_retries=0))
