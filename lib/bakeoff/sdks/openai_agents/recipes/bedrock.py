import os
from urllib.parse import urljoin

from openai import AsyncBedrockOpenAI

from ..parts.started import Started
from ..parts.through import through


def start() -> Started:
    address = urljoin(os.environ["OPENAI_BASE_URL"], "/openai/v1")
    return through(AsyncBedrockOpenAI(base_url=address, api_key=os.environ["OPENAI_API_KEY"], aws_region="us-east-1"))
