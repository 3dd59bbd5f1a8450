"""Mask the secrets in a text, and in all that an SDK sends to its model.

The starters hold these very lines, so this file imports nothing of bakeoff's.
"""

import json
import os
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

MASK = "[redacted]"
COLOUR = re.compile(r"(?:\x1b|\\u001b|\^\[)\[[0-9;?]*[mKGJ]")
# Kingfisher knows a token by its issuer's format. These find one by where it stands. Lower case matches any case.
SECRET_PLACES = (
    rb"authorization\W{1,6}(?:basic|bearer|token) +(?=[\w.~+/-]{20}|[\w.~+/-]*[\d=])([\w.~+/=-]{8,})",
    *(
        name + rb"[\"' ]*[:=][\"' ]*(?=[\w+/-]{0,40}?\d[a-z]+\d)([\w.~+/=-]{12,}+)(?![(\[])"
        for name in (b"token", b"secret", b"password", b"authorization", rb"api.?key", b"secret_key")
    ),
    rb"private key-----((?:\s+.{0,200}?[a-z0-9+/]{40}.*)+)",  # One whose end was cut off.
    rb"://[^\s/:@]{0,200}+:(?![$%{<*\[])([^\s/\"]{1,200})@[\w\[]",
    *(
        name + rb"=(?![$%{<*\[\"'/])([^\s\"'()]{8,}+)(?![()])"
        for name in (b"TOKEN", b"SECRET", b"PASSWORD", b"SECRET_KEY")
    ),
    rb"(A[KS]IA(?<!\w....)[A-Z0-9]{16}\b)",
    rb"(ya29\.[\w.-]{20,})",
)


@cache
def scanner() -> Any:
    """It only matches patterns. Kingfisher's `Validator`, which would try a secret on its issuer, is never used."""
    from kingfisher_sdk import Scanner

    return Scanner()


def secret_spans(data: bytes) -> Iterator[tuple[int, int]]:
    # A JSON escape before a token would hide it from the scanner, and so would punctuation after it.
    data = re.sub(rb'\\\\*+(?:(n)|[rt"])', lambda escape: (b"\n" if escape[1] else b"").rjust(len(escape[0])), data)
    bare = re.sub(rb"\.(?![\w-])", b" ", data.translate(bytes.maketrans(b",()[]{}<>&|!?*@:", b" " * 16)))
    found = [one.location for view in (data, bare) for one in scanner().scan(view)]
    placed = [
        one.span(1) for view in (data, data.lower()) for where in SECRET_PLACES for one in re.finditer(where, view)
    ]
    for start, end in [(one["start_offset"], one["end_offset"]) for one in found] + placed:
        # A private key's lines keep their number and their timestamps.
        pieces = rb"[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]{4,}(?= *\r?\n)" if b"\n" in data[start:end] else rb".+"
        yield from (piece.span() for piece in re.compile(pieces).finditer(data, start, end))


def mask(text: str, values: Sequence[str] = (), command: str = "") -> str:
    """Without tokens, keys and passwords, and these exact values. The `command`, which the agent has to run, stays."""
    if command and command in text and mask(command, values) != command:
        return command.join(mask(part, values) for part in text.split(command))
    plain = COLOUR.sub("", text)
    data = plain.encode(errors="surrogatepass")
    # A shorter value, such as `true`, is a setting.
    exact = {line.strip() for value in values for line in value.split("\n") if len(line.strip()) >= 8}
    spellings = {form.encode(errors="replace") for line in exact for form in (line, json.dumps(line)[1:-1])}
    known = [one.span() for spelling in spellings for one in re.finditer(re.escape(spelling), data)]
    parts, done = [], 0
    for start, end in sorted([*secret_spans(data), *known]):
        parts += [data[done:start], MASK.encode()] if start >= done else []
        done = max(done, end)
    if not parts:
        return text
    masked = b"".join([*parts, data[done:]]).decode(errors="replace")
    lines = zip(text.split("\n"), plain.split("\n"), masked.split("\n"), strict=True)
    return "\n".join(line if before == after else after for line, before, after in lines)


@contextmanager
def masking_relay(provider: str, hide: Callable[[str], str] = mask, direct: bool = False) -> Iterator[str]:
    """An address to give the SDK in place of the provider's, as a hook can't change every tool's output.

    Unless it is `direct`, it uses the proxy that the variables name.
    """
    import httpx2

    base, asks, query = provider.partition("?")
    door, hide, authorities = f"/{os.urandom(16).hex()}", cache(hide), httpx2.create_ssl_context(trust_env=not direct)
    if not direct and Path(extra := os.environ.get("NODE_EXTRA_CA_CERTS", "")).is_file():
        authorities.load_verify_locations(extra)
    per_hop = re.compile(r"host|connection|keep-alive|content-length|(accept|content|transfer)-encoding", re.IGNORECASE)

    def masked(value: Any) -> Any:
        # What the model itself wrote may be signed, and the protocol's own words must arrive as they are.
        if isinstance(value, dict) and value.get("role") != "assistant" and "encrypted_content" not in value:
            words = re.compile(r"model|type|role|name|tools|include|(\w+_)?id")
            return {name: item if words.fullmatch(name) else masked(item) for name, item in value.items()}
        return list(map(masked, value)) if isinstance(value, list) else hide(value) if isinstance(value, str) else value

    class Relay(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def handle(self) -> None:
            # If either side hangs up, so does the relay, and the SDK deals with that as it would have.
            with suppress(OSError, httpx2.HTTPError):
                self.handle_one_request()

        def do_POST(self) -> None:
            if not self.path.startswith(f"{door}/"):
                return self.reply(httpx2.Response(404))
            sent = self.rfile.read(int(self.headers.get("content-length", 0)))
            headers = [pair for pair in self.headers.items() if not per_hop.fullmatch(pair[0])]
            try:
                url, body = base.rstrip("/") + self.path[len(door) :], sent and json.dumps(masked(json.loads(sent)))
                with client.stream(self.command, url, content=body, headers=headers) as response:
                    self.reply(response)
            except (ValueError, httpx2.InvalidURL, httpx2.UnsupportedProtocol) as error:
                self.reply(httpx2.Response(400, json={"error": {"message": f"The request was not sent: {error}"}}))
            except (httpx2.ConnectError, httpx2.ProxyError) as error:
                self.reply(httpx2.Response(502, json={"error": {"message": f"No connection to the model: {error}"}}))

        do_GET = do_HEAD = do_POST

        def reply(self, response: httpx2.Response) -> None:
            self.send_response_only(response.status_code)
            headers = [pair for pair in response.headers.multi_items() if not per_hop.fullmatch(pair[0])]
            for name, value in (*headers, ("connection", "close"), ("transfer-encoding", "chunked")):
                self.send_header(name, value)
            self.end_headers()
            self.wfile.writelines(b"%x\r\n%b\r\n" % (len(part), part) for part in response.iter_bytes() if part)
            self.wfile.write(b"0\r\n\r\n")

    client = httpx2.Client(verify=authorities, timeout=None, trust_env=not direct)
    with client, ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{door}{asks}{query}"
        finally:
            server.shutdown()
