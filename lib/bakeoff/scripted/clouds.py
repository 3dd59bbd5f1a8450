"""Bedrock and Vertex serve Anthropic's Messages at addresses of their own, and Bedrock frames a stream differently."""

import base64
import json
import re
import struct
import zlib
from urllib.parse import unquote

from bakeoff.scripted.wire import Json

ADDRESS = re.compile(r"/models?/([^/]+?)(/invoke|/invoke-with-response-stream|:rawPredict|:streamRawPredict)$")
BEDROCK_STREAM = "/invoke-with-response-stream"
_HEADERS = {b":event-type": b"chunk", b":content-type": b"application/json", b":message-type": b"event"}


def fields_in(path: str) -> Json:
    """What the address says in place of the request's body."""
    found = ADDRESS.search(path)
    return {"model": unquote(found[1]), "stream": "stream" in found[2]} if found else {}


def bedrock_event(frame: Json) -> bytes:
    """One message of AWS's event stream: two lengths, the headers and the payload, with two checksums."""
    headers = b"".join(struct.pack(f">B{len(k)}sBH{len(v)}s", len(k), k, 7, len(v), v) for k, v in _HEADERS.items())
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(frame).encode()).decode()}).encode()
    lengths = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    message = lengths + struct.pack(">I", zlib.crc32(lengths)) + headers + payload
    return message + struct.pack(">I", zlib.crc32(message))
