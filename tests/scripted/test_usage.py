"""The scripted server can stand for a gateway that sends zeros for usage, or none."""

import json
from urllib.request import ProxyHandler, build_opener

import pytest

from bakeoff.core.steps import Script
from bakeoff.scripted.server import ScriptedServer


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("path", ["/v1/messages", "/v1/responses"])
def test_each_way_of_reporting_usage(path, stream):
    body = {"model": "m", "stream": stream, "input": "Hi", "messages": [{"role": "user", "content": "Hi"}]}
    sent = {}
    for usage in ("estimated", "zeros", "absent"):
        with ScriptedServer(Script(), usage) as server:
            sent[usage] = build_opener(ProxyHandler({})).open(server.url + path, json.dumps(body).encode()).read()
    assert b'"output_tokens": 2' in sent["estimated"]
    assert (
        sent["zeros"].count(b'_tokens": 0') + sent["zeros"].count(b'_tokens_details"')
        == sent["zeros"].count(b"_tokens")
        > 0
    )
    assert b"usage" not in sent["absent"] and b"ne." in sent["absent"]
