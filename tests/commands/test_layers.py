"""The notebook on the layers: when it runs, and what each of its demonstrations shows on the real SDKs."""

import json
import re
import subprocess
from importlib import metadata

import pytest
import turbohtml
from support import BAKEOFF, ROOT, environment, everything_in, require_sandbox

from bakeoff.commands import notebooks
from bakeoff.probes import catalogue
from bakeoff.report.plain import for_the_report

#: What the notebook invites the reader to try.
CHANGED = {
    "strict": 'book.wiretap("openai-agents", with_the_loop, lookup, convert_schemas_to_strict=True)'
    '.tool("failed_jobs")',
    "deferred": 'book.wiretap("codex", with_codex, lookup).tool("failed_jobs")',
    "kernel": 'sorted({"agents", "fastmcp", "claude_agent_sdk", "openai_codex"} & set(sys.modules))',
}


@pytest.mark.parametrize("missing", ["openai-agents", "fastmcp"])
def test_without_the_extra_it_is_left_out_or_refused(missing, monkeypatch, capsys, bakeoff, results):
    distributions = metadata.distributions

    def without(name):
        return distributions(name="not-a-distribution" if name == missing else name)

    assert "09_layers" in [notebook.path.stem for notebook in notebooks.find([])] and not capsys.readouterr().out
    monkeypatch.setattr(metadata, "distributions", without)
    assert [notebook.path.stem for notebook in notebooks.find([])][-1] == "08_versions"
    [line] = capsys.readouterr().out.splitlines()
    code, _, refusal = bakeoff("run", "09_layers", "--out", results.path)
    assert code == 2 and not results.path.exists() and line.startswith("09_layers is left out")
    for text in (line, refusal):
        assert "uv sync --extra openai-agents" in text and 'pip install ".[openai-agents]"' in text


def test_a_notebook_is_known_by_what_it_calls_and_not_by_its_name(tmp_path):
    for old, new in (("04_permissions", "mine"), ("09_layers", "04_permissions")):
        (tmp_path / f"{new}.ipynb").write_text((ROOT / f"notebooks/{old}.ipynb").read_text())
    probing, layers = notebooks.find([str(tmp_path / "mine.ipynb"), str(tmp_path / "04_permissions.ipynb")])
    assert notebooks.probes_in([probing]) == catalogue.select("permissions") and probing.may_spend
    assert not (notebooks.probes_in([layers]) or layers.may_spend)


class Shown:
    """One cell's output, as the reader sees it."""

    def __init__(self, cell):
        data = cell["outputs"][-1]["data"]
        page = turbohtml.parse(for_the_report("".join(data.get("text/html", ""))))
        self.text = " ".join("".join(data["text/plain"]).split())
        self.rows = [[" ".join(td.text.split()) for td in row.select("td")] for row in page.select("tbody tr")]
        self.printed = [did.removeprefix("prints: ") for who, *_, did in self.rows if who == "your code"]

    @property
    def asked(self):
        return [(who, sent) for who, sent, _ in self.rows if who != "your code"]

    @property
    def process(self):
        return re.search(r"in process (\d+)", self.text)[1]


@pytest.mark.thorough
def test_every_demonstration_and_its_changed_option(scratch, vendor, tmp_path, results):
    """One test, so that the notebook runs once. It is told to be live, with a key, and must use neither."""
    require_sandbox("codex")
    server, notebook = vendor(), json.loads((ROOT / "notebooks/09_layers.ipynb").read_text())
    blank = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    notebook["cells"] += [blank | {"id": id, "source": source} for id, source in CHANGED.items()]
    (tmp_path / "09_layers.ipynb").write_text(json.dumps(notebook))
    command = [*BAKEOFF, "run", "09_layers.ipynb", "--live", "--sdks=codex"]
    variables = environment(scratch, **server.variables)
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    cells = json.loads((results.path / "notebooks/09_layers.ipynb").read_text())["cells"]
    shown = {cell["id"]: Shown(cell) for cell in cells if cell.get("outputs")}

    assert not (server.requests or server.refused) and server.key not in everything_in(results.path)
    assert "stays on the scripted model" in done.stdout and "paid runs" not in done.stdout
    assert shown["kernel"].text == "[]"
    runs = [each for id, each in shown.items() if id not in ("left-to-build", "programs", "kernel")]
    assert len(runs) == 16 and all("observed" in run.text and "tried to reach" not in run.text for run in runs)
    for check in (the_table, handoffs, guardrails, approval, turns, one_server):
        check(shown)
    assert "TypeScript and Python" in shown["programs"].text
    assert {finding.sdk for finding in results.findings().findings} == {"codex"}
    report = (results.path / "report.html").read_text()
    assert all(words in report for words in ("only a loop?", "To bring: a sandbox", "TypeScript and Python"))


def the_table(shown):
    table = shown["left-to-build"]
    rows = {question: answers for question, *answers in table.rows}
    assert len(rows) == 12 and "stays on the scripted model" in table.text
    assert rows["Can the SDK stop after N turns, a subagent's included?"][0].startswith("Set-up")
    assert rows["Does the result carry a dollar figure?"][0].startswith("To build")
    left, _, codex = rows["Is a write outside the workspace blocked?"]
    assert left.startswith("To bring: a sandbox") and re.search("(yes|with-setup) ?observed", codex)


def handoffs(shown):
    handed, asked = shown["handoff"], shown["as-tool"]
    assert [who for who, _ in handed.asked] == ["triager", "triager", "expert"]
    assert all(words in dict(handed.asked)["expert"] for words in ("Why is the build red?", "3 != 4"))
    assert handed.text.endswith("expert: A regression.")
    assert [who for who, _ in asked.asked] == ["triager", "triager", "expert", "triager"]
    assert dict(asked.asked)["expert"] == "user: Is it flaky?"
    assert asked.text.endswith("triager: Revert it.")


def guardrails(shown):
    first, last = "input guardrail of the triager", "output guardrail of the writer"
    assert shown["chain"].printed == [first, last]
    between = ["input guardrail of the expert", "input guardrail of the writer"]
    assert shown["guarded-chain"].printed == [first, *between, last]
    late, early = shown["parallel-guardrail"], shown["blocking-guardrail"]
    assert late.printed == ["the branch is deleted", "the guardrail trips"]
    assert re.search(r"1 model request and an estimated [1-9]\d* tokens: InputGuardrailTripwireTriggered", late.text)
    assert early.printed == ["the guardrail trips"]
    assert "no model request: InputGuardrailTripwireTriggered" in early.text


def approval(shown):
    paused, replaced, as_saved = shown["pause"], shown["resume"], shown["resume-as-saved"]
    assert paused.printed == ["waiting for approval: ['revert']", "the saved string holds the token: True"]
    assert replaced.printed == ["4f2a9c1 is reverted with tuesday-token"]
    assert as_saved.printed == ["4f2a9c1 is reverted with monday-token"]
    assert "Revert the bad commit." in replaced.asked[0][1] and replaced.text.endswith("It is done.")
    assert len({run.process for run in (paused, replaced, as_saved)}) == 3


def turns(shown):
    two, three = shown["two-turns"], shown["three-turns"]
    assert (len(two.asked), len(two.printed)) == (2, 2) and "MaxTurnsExceeded" in two.text
    assert (len(three.asked), len(three.printed)) == (3, 2) and three.text.endswith("It fails every time.")


def one_server(shown):
    loop, strict, claude, codex, deferred = (
        shown[id].text for id in ("mcp-loop", "strict", "mcp-claude", "mcp-codex", "deferred")
    )
    assert all("nightly-4417 failed on main in the last 7 days" in t for t in (loop, strict, claude, codex, deferred))
    assert all('"maximum": 30' in text and '"required": ["branch"]' in text for text in (loop, claude))
    assert "the server publishes" in loop and "as the tool mcp__ci__failed_jobs" in claude
    assert '"required": ["branch", "days"]' in strict
    assert '{ branch: "main" | "release"; days?: number; }' in codex and "maximum" not in codex
    assert "held no definition" in deferred
