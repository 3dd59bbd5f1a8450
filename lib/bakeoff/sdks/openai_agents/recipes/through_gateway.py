import os
from urllib.parse import urljoin

from openai import AsyncOpenAI

from ..parts.started import Started
from ..parts.through import through


def start() -> Started:
    gateway = urljoin(os.environ["OPENAI_BASE_URL"], "/gateway/v1")
    return through(AsyncOpenAI(base_url=gateway, default_query={"api-version": "1"}, default_headers={"X-Team": "ci"}))
