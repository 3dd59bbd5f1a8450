"""Secrets in a CI log, a test's output and a source file, against what the model's server and the results hold."""

import json
import random
import shlex
import string

import pytest
from support import FAILED_LINE, everything_in, require_sandbox, steps

from bakeoff import Workbook
from bakeoff.core import masking
from bakeoff.core.git import git
from bakeoff.core.masking import MASK
from bakeoff.core.steps import Read, Report, Say, Shell
from bakeoff.isolation import redact

RANDOM = random.Random(20)
IN_LOG, PRINTED, IN_SOURCE, IN_PIECES = (
    "gh" + "p_" + "".join(RANDOM.choices(string.ascii_letters + string.digits, k=36)) for _ in range(4)
)
PASSED = "looks like any words"
SECRETS = [IN_LOG, PRINTED, IN_SOURCE, IN_PIECES, PASSED]


@pytest.fixture
def leaky(project, monkeypatch):
    monkeypatch.setenv("SHOP_LOGIN", PASSED)
    prints = f"import os\nprint('token', {PRINTED[::-1]!r}[::-1], 'as', os.environ['SHOP_LOGIN'], flush=True)\n"
    files = {"test_calc.py": prints + (project.repo / "test_calc.py").read_text()}
    project.commit("Add a client", files | {"calc.py": f"KEY = '{IN_SOURCE}'\n\n\ndef add(a, b):\n    return a - b\n"})
    project.log.write_text(f"pushing with {IN_LOG} as {PASSED}\n{FAILED_LINE}\n")
    return project


def run(project, results, sdk, **options):
    require_sandbox(sdk)
    own = {"repo": project.repo, "log": project.log, "test_command": project.test_command, "env": "SHOP_LOGIN"}
    return Workbook(sdk, live=True, out=results.path).triage(**own, **options).records


def looking_everywhere(project, quotes, fix=()):
    def model(request):
        if "unsupported_claims" in json.dumps(request.report_schema):
            return Report({"accept": True, "unsupported_claims": []})
        log = request.prompt.partition("<log-file>\n")[2].partition("\n")[0]
        pieces = f"printf {IN_PIECES[:20]}; sleep 0.3; echo {IN_PIECES[20:]}"
        report = Report(project.report(evidence="\n".join(f"> {quote}" for quote in quotes)))
        planned = [Shell(project.test_command), Read(log), Read("calc.py"), Shell(f"rev {log}"), Shell(pieces), report]
        return [*(planned if log else fix), Say("Done.")][len(request.results)]

    return model


@pytest.mark.slow
@pytest.mark.parametrize("sdk", ["claude", "codex", "openai-agents"])
def test_no_secret_reaches_the_model_or_a_file_and_masked_lines_can_be_quoted(vendor, leaky, results, sdk, capsys):
    quotes = [f"pushing with {MASK} as {MASK}", f"token {MASK} as {MASK}", f"KEY = '{MASK}'"]
    server = vendor(looking_everywhere(leaky, quotes))
    triage, audit = run(leaky, results, sdk, audit="other")
    assert (triage.status, audit.status) == ("accepted", "accepted"), triage.detail
    sent = "".join(request.body for request in server.requests)
    assert all(quote in sent for quote in quotes) and leaky.culprit in sent
    everywhere = sent + everything_in(results.path) + "".join(capsys.readouterr())
    assert [secret for secret in (*SECRETS, IN_LOG[::-1], PASSED[::-1]) if secret in everywhere] == []
    assert not [event for event in results.events(triage.id) if event.text == IN_PIECES[:20]]


@pytest.mark.slow
def test_without_the_masking_the_same_steps_leak_every_secret(vendor, leaky, results, real_sdk, monkeypatch):
    monkeypatch.setattr(redact, "mask", lambda text, *_: text)
    monkeypatch.setattr(masking, "secret_spans", lambda data: ())
    server = vendor(looking_everywhere(leaky, [FAILED_LINE]))
    run(leaky, results, real_sdk.name, verify=False)
    assert all(secret in server.requests[-1].body for secret in (*SECRETS, IN_LOG[::-1]))


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("rewritten", "fault"),
    [(f"KEY = '{MASK}'", ""), (f"KEY = '{MASK}' + '{MASK}'", "was masked"), (f"KEY = '{IN_PIECES}'", "credential")],
)
def test_a_fix_that_is_written_from_masked_text_keeps_the_value(vendor, leaky, results, rewritten, fault):
    culprit = git(leaky.repo, "rev-parse", "HEAD~2").strip()
    source = f"{rewritten}\n\n\ndef add(a, b):\n    return a + b\n"
    rewrite = steps(f"printf %s {shlex.quote(source)} > calc.py")
    tells = steps(leaky.report(suspect_commit=culprit))
    vendor(lambda request: (rewrite if "<undo-command>" in request.prompt else tells)(request))
    _, fix = run(leaky, results, "codex", fix=True)
    assert fault in fix.detail and (fix.status == "accepted") == (not fault)
    for patch in results.path.rglob("fix.patch"):
        git(leaky.repo, "apply", str(patch))
    assert IN_SOURCE in (leaky.repo / "calc.py").read_text()
