"""Where a program's request goes and with which key, and what it must not ask of the vendor."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from bakeoff.scripted import anthropic, chat, gemini, responses
from bakeoff.scripted.wire import Body, Wire


@dataclass(frozen=True)
class Vendor:
    #: Its name in the price table.
    price_provider: str
    variable: str
    default: str
    #: By the variable that holds a key, the header that takes it, and how.
    keys: Mapping[str, tuple[str, str]]
    #: What its address holds already of the path that a client asks for.
    prefix: str = ""


_BEARER = ("authorization", "Bearer {}")
_OPENAI = Vendor(
    "openai",
    "OPENAI_BASE_URL",
    "https://api.openai.com/v1",
    {"OPENAI_API_KEY": _BEARER, "CODEX_API_KEY": _BEARER},
    "/v1",
)
VENDORS: dict[Wire, Vendor] = {
    anthropic: Vendor(
        "anthropic",
        "ANTHROPIC_BASE_URL",
        "https://api.anthropic.com",
        {"ANTHROPIC_API_KEY": ("x-api-key", "{}"), "ANTHROPIC_AUTH_TOKEN": _BEARER},
    ),
    responses: _OPENAI,
    chat: _OPENAI,
    gemini: Vendor(
        "google",
        "GOOGLE_GEMINI_BASE_URL",
        "https://generativelanguage.googleapis.com",
        {"GEMINI_API_KEY": ("x-goog-api-key", "{}")},
    ),
}
#: Each has the vendor reach a host, go on after it has answered, or use what it keeps for the key's owner.
_AT_THE_VENDOR = ("web_search_options", "mcp_servers", "container", "background", "prompt", "conversation")
_FETCHED = re.compile(r"(image_|file_)?url|file_?uri", re.IGNORECASE)
#: What a program's own tools take and give, and its schemas, where such a name means nothing to the vendor.
_DATA = re.compile(r"tools|args|response|output_config|response_format|text|generation_?config|metadata", re.IGNORECASE)


def variable_for(address: str) -> str | None:
    """If HOST:PORT is a vendor's, the variable from which a program has to take ours instead."""
    for vendor in VENDORS.values():
        hosts = (urlsplit(url).netloc.rpartition("@")[2] for url in (vendor.default, os.getenv(vendor.variable, "")))
        if address in {form.lower() for host in hosts for form in (host, f"{host}:443")}:
            return vendor.variable
    return None


def work_at_the_vendor(body: Body) -> list[str]:
    """What the request asks for beside a reply. Neither our fence nor our count of the cost would reach there."""
    fields = [name for name in _AT_THE_VENDOR if body.fields.get(name) not in (None, False, [])]
    # Such a model searches the web with no tool.
    searches = [model] if re.search("-search|deep-research", model := str(body.fields["model"])) else []
    return [*(tool.name for tool in body.tools if tool.hosted), *fields, *searches, *_fetched(body.fields)]


def _fetched(value: object) -> Iterator[str]:
    if isinstance(value, list):
        yield from (found for item in value for found in _fetched(item))
    elif isinstance(value, dict) and value.get("type") != "tool_use":
        for name, item in value.items():
            if _FETCHED.fullmatch(name) and isinstance(item, str) and not item.startswith("data:"):
                yield "a file by its address"
            elif not _DATA.fullmatch(name):
                yield from _fetched(item)
