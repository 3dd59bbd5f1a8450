"""What is masked and what stays readable, and the relay that does it on the way to a model."""

import base64
import json
import random
import shutil
import ssl
import string
import subprocess
import threading
import uuid

import httpx2
import pytest

from bakeoff.core.masking import MASK, mask, masking_relay
from bakeoff.logs import reading
from bakeoff.scripted.loopback import Handler, LoopbackServer
from bakeoff.triage import unmasking

RANDOM = random.Random(20)
HEX = "0123456789abcdef"


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(RANDOM.choices(alphabet, k=length))


def encoded(value):
    return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")


#: What stands before a secret, the secret, and what follows it.
SECRETS = {
    "GitHub": ("using ", "gh" + "p_" + noise(36), ""),
    "GitHub Actions": ("using ", "gh" + "s_" + noise(36), ""),
    "GitHub, fine-grained": ("using ", "github" + f"_pat_{noise(22)}_{noise(59)}", ""),
    "GitLab": ("using ", "gl" + "pat-" + noise(20), ""),
    "npm": ("using ", "np" + "m_" + noise(36), ""),
    "PyPI": ("using ", "py" + "pi-AgEIcHlwaS5vcmc" + noise(70), ""),
    "Slack": ("using ", "xo" + f"xb-{noise(12, string.digits)}-{noise(13, string.digits)}-{noise(24)}", ""),
    "AWS id": ("using ", "AK" + "IA" + noise(16, string.ascii_uppercase), ""),
    "AWS key": ("aws_secret_access_key = ", noise(40), ""),
    "AWS session": ("AWS_SESSION_TOKEN=", noise(300), ""),
    "Stripe": ("using ", "sk" + "_live_" + noise(24), ""),
    "Google key": ("using ", "AI" + "za" + noise(35), ""),
    "Google OAuth": ("using ", "ya" + "29." + noise(120), ""),
    "JWT": ("using ", f"{encoded({'alg': 'HS256', 'typ': 'JWT'})}.{encoded({'sub': '1234567890'})}.{noise(43)}", ""),
    "URL": ("https://bob:", "correct-horse", "@example.com/a.git"),
    "URL with no user": ("redis://:", noise(14), "@db:5432/0"),
    "Bearer": ("> Authorization: Bearer ", noise(32), ""),
    "Basic": ("extraheader = AUTHORIZATION: basic ", base64.b64encode(f"me:{noise(20)}".encode()).decode(), ""),
    "header in a dict": ("{'Authorization': 'token ", noise(40, HEX), "'}"),
    "variable": ("DB_PASSWORD=", "correct-horse", ""),
    "setting": ("api_key: '", noise(32, HEX), "'"),
}
TOKEN, OTHER = SECRETS["GitHub"][1], SECRETS["npm"][1]
KEY_LINES = [*(noise(64) for _ in range(5)), noise(10) + "=="]
KEY = ["-----BEGIN RSA " + "PRIVATE KEY-----", *KEY_LINES, "-----END RSA " + "PRIVATE KEY-----"]


@pytest.mark.parametrize("kind", SECRETS)
def test_a_secret_is_masked_wherever_it_stands(kind):
    before, secret, after = SECRETS[kind]
    line, coloured = before + secret + after, f"{before}{secret[:7]}\x1b[1;31m{secret[7:]}\x1b[0m{after}"
    assert mask(f"é {line}\nnext") == f"é {before}{MASK}{after}\nnext"
    for text in (f"({line}, 3)", f"{line}. Then", f"<b>{line}</b>", f"test[{line}]", f"{line}&a=b", coloured):
        for form in (text, json.dumps({"output": f"first\n{text}\nlast"})):
            masked = mask(form)
            assert MASK in masked and secret[:7] not in masked and secret[7:] not in masked, form
            assert mask(masked) == masked


@pytest.mark.parametrize("prefix", ["", "job\tstep\t2026-03-04T05:06:07.1234567Z ", "-"])
@pytest.mark.parametrize("lines", [KEY, KEY[:3]], ids=["whole", "cut"])
def test_a_private_key_is_masked_and_its_lines_keep_their_numbers(prefix, lines):
    text = "".join(f"{prefix}{line}\n" for line in [*lines, "FAILED test_a"])
    assert mask(text) == "".join(
        f"{prefix}{MASK if line in KEY_LINES else line}\n" for line in [*lines, "FAILED test_a"]
    )
    assert not any(line in mask(json.dumps(text)) for line in KEY_LINES)


@pytest.mark.parametrize(
    "text",
    [
        f"HEAD is now at {noise(40, HEX)} Refresh the token",
        f"image@sha256:{noise(64, HEX)}",
        f'"integrity": "sha512-{noise(86)}=="',
        f"request {uuid.UUID(noise(32, HEX))} failed",
        f"Cache restored from key: Linux-pip-{noise(64, HEX)}",
        "FAILED tests/test_token.py::test_refresh_token[oauth2-rs256-expired] - assert 401 == 200",
        "auth::token::tests::parses_base64url_v2 ... FAILED",
        "token = self.oauth2_client.fetch_token(password=request.form_password)",
        "password = hash_sha256_v2(password)",
        'headers = {"Authorization": f"Bearer {token}"}',
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }} NPM_TOKEN=${NPM_TOKEN} API_TOKEN=***",
        "https://x-access-token:***@github.com/a/b http://localhost:8080/@scope/name git@github.com:a/b.git",
        "\x1b[31mSyntaxError: Unexpected token: identifier\x1b[0m \ud83d",
    ],
)
def test_what_is_no_secret_stays_as_it_is(text):
    assert mask(text) == text


def test_the_values_that_we_were_given_are_masked_whatever_they_look_like():
    values = ['plain "words" here', "first line\nsecond line", "true"]
    text = f'plain "wo\x1b[0mrds" here, {json.dumps(values[0])}, second line, true\n\x1b[0mother'
    assert mask(text, values) == f'{MASK}, "{MASK}", {MASK}, true\n\x1b[0mother'


def test_the_command_that_the_agent_has_to_run_stays_whole():
    command = "DB=postgres://ci:local-only@localhost/ci make"
    assert mask(f"Run {command} {TOKEN}", command=command) == f"Run {command} {MASK}"
    assert mask(TOKEN, command=TOKEN[10:14]) == MASK


def test_random_text_keeps_its_lines_and_loses_its_tokens():
    rng = random.Random(0)
    pieces = [*KEY, "\n", "\r\n", " ", "\\n", '\\"', "\\", "é", "\x1b[0m", "token=", "://a:b@c", "\0", f" {TOKEN} "]
    for _ in range(300):
        text = "".join(rng.choices(pieces, k=30))
        assert mask(text).count("\n") == text.count("\n") and TOKEN not in mask(text)


@pytest.mark.parametrize("block", [7, 50, 333])
def test_the_copy_of_a_log_is_masked_across_the_blocks_that_it_is_read_in(tmp_path, monkeypatch, block):
    monkeypatch.setattr(reading, "BLOCK_CHARS", block)
    (tmp_path / "log").write_text(
        text := "\n".join(["start", f"a {TOKEN} b", *KEY, f"Authorization: Bearer {noise(32)}"])
    )
    assert reading.copy_as_text(tmp_path / "log", tmp_path / "copy").read_text() == mask(text)


def test_a_test_id_with_a_mask_in_it_is_found_in_the_log(tmp_path):
    real = "test_db.py::test_url[postgres://me:hunter2@db/a]"
    (tmp_path / "log").write_text(f"FAILED {real} - no\n")
    assert mask(real) != real and unmasking.as_in(tmp_path / "log", mask(real)) == real
    assert unmasking.as_in(tmp_path / "log", f"invented[{MASK}]") == f"invented[{MASK}]"


FIXTURE = "\n".join([f'A = "{TOKEN}"', f'B = ["{OTHER}", 1]', *KEY, "x = 1", ""])


@pytest.mark.parametrize(
    "edit", [("x = 1", "x = 2"), ("A =", "import os\nAA ="), ('", 1]', '", 2]'), ("B = [", "# moved\nB = [")]
)
def test_a_fixture_that_the_agent_wrote_back_masked_is_restored(edit):
    new = unmasking.restored(FIXTURE, mask(FIXTURE).replace(*edit), mask)
    assert new == FIXTURE.replace(*edit) and unmasking.fault(FIXTURE, new, mask) is None


def test_a_change_that_adds_a_token_or_loses_a_fixture_is_at_fault():
    assert unmasking.fault(FIXTURE, f"{FIXTURE}C = '{SECRETS['GitLab'][1]}'", mask) == "holds a credential"
    merged = mask(FIXTURE).replace(f'A = "{MASK}"\nB', "AB")
    assert MASK in unmasking.fault(FIXTURE, unmasking.restored(FIXTURE, merged, mask), mask)
    assert unmasking.fault("", f"LABEL = '{MASK}'", mask) is None


class Provider(LoopbackServer):
    """Sends one chunk, and the next when it is told to go on. Under /cut it hangs up instead."""

    def __init__(self):
        self.heard, self.go_on = [], threading.Event()
        super().__init__(Streaming)


class Streaming(Handler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.server.heard.append((self.path, self.headers["x-api-key"], json.loads(self.body())))
        self.begin(429, {"transfer-encoding": "chunked", "retry-after": "7", "connection": "close"})
        self.wfile.write(b"3\r\none\r\n")
        if "/cut" not in self.path and self.server.go_on.wait(30):
            self.wfile.write(b"3\r\ntwo\r\n0\r\n\r\n")


@pytest.fixture
def client(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy", "ssl_cert_file", "node_extra_ca_certs"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with httpx2.Client(trust_env=False, timeout=60, headers={"x-api-key": "key"}) as client:
        yield client


def test_the_relay_masks_a_request_and_streams_the_reply(client):
    signed = [{"role": "assistant", "content": TOKEN}, {"encrypted_content": TOKEN}]

    def request(secret):
        return {"model": "team-model", "input": [{"call_id": "team-model", "output": [{"text": secret}]}, *signed]}

    with Provider() as provider, masking_relay(f"{provider.url}/v1/", lambda t: mask(t, ["team-model"])) as address:
        with client.stream("POST", f"{address}/responses?a=b", json=request(TOKEN)) as reply:
            parts = reply.iter_bytes()
            assert (reply.status_code, reply.headers["retry-after"], next(parts)) == (429, "7", b"one")
            provider.go_on.set()
            assert b"".join(parts) == b"two"
        assert provider.heard == [("/v1/responses?a=b", "key", request(MASK))]
        with pytest.raises(httpx2.RemoteProtocolError):
            client.post(f"{address}/cut", json={})


def test_the_relay_passes_on_nothing_that_it_cannot_mask_or_that_lacks_its_path(client):
    with Provider() as provider, masking_relay(provider.url) as address:
        assert client.post(address.rpartition("/")[0] + "/responses", json={}).status_code == 404
        assert client.post(f"{address}/responses", content=f"no JSON {TOKEN}").status_code == 400
        assert not provider.heard


def test_the_relay_uses_the_callers_proxy_unless_it_is_direct(client, monkeypatch):
    with Provider() as provider, Provider() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        for direct, server, path in ((False, proxy, f"{provider.url}/a"), (True, provider, "/a")):
            server.go_on.set()
            with masking_relay(provider.url, direct=direct) as address:
                client.post(f"{address}/a", json={})
            assert [heard[0] for heard in server.heard] == [path]


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "UNRELATED"])
def test_the_relay_trusts_the_callers_certificates_and_no_others(client, monkeypatch, tmp_path, variable):
    if not shutil.which("openssl"):
        pytest.skip("needs the package openssl")
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out ca.pem"
    names = "-subj /CN=gateway -addext subjectAltName=IP:127.0.0.1 -addext keyUsage=digitalSignature,keyCertSign"
    subprocess.run(f"openssl req -x509 {key} {names}".split(), cwd=tmp_path, check=True, capture_output=True)
    monkeypatch.setenv(variable, str(tmp_path / "ca.pem"))
    provider, tls = Provider(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "ca.pem", tmp_path / "key.pem")
    provider.socket = tls.wrap_socket(provider.socket, server_side=True)
    provider.go_on.set()
    with provider, masking_relay(provider.url.replace("http", "https")) as address:
        reply = client.post(f"{address}/a", json={})
    assert "CERTIFICATE_VERIFY_FAILED" in reply.text if variable == "UNRELATED" else reply.text == "onetwo"
