import os
from urllib.parse import urljoin

from openai import AsyncAzureOpenAI

from ..parts.started import Started
from ..parts.through import through


def start() -> Started:
    address, key = urljoin(os.environ["OPENAI_BASE_URL"], "/"), os.environ["OPENAI_API_KEY"]
    return through(AsyncAzureOpenAI(azure_endpoint=address, api_key=key, api_version="2025-04-01-preview"))
