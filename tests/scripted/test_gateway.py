"""The scripted server answers as a gateway would, and records how it was addressed."""

import http.client
import json

from bakeoff.core.steps import Script
from bakeoff.scripted.server import ScriptedServer


def post(server, target):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("POST", target, json.dumps({"model": "m", "input": "Hello."}), {"X-Team": "ci"})
    status = connection.getresponse().status
    connection.close()
    return status


def test_a_prefix_a_query_and_a_header_are_recorded():
    with ScriptedServer(Script()) as server:
        assert post(server, "/team/v1/responses?version=1") == 200
    assert [(r.path, r.headers["x-team"]) for r in server.requests] == [("/team/v1/responses?version=1", "ci")]


def test_a_proxied_request_is_refused_though_it_ends_in_the_models_path():
    with ScriptedServer(Script()) as server:
        assert post(server, f"{server.url}/v1/responses") == 403
    assert (server.requests, server.refused) == ([], [f"127.0.0.1:{server.port}"])
