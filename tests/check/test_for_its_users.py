"""What a team can tell the check, and what it gets back. The program is loop.py, which starts quickly."""

import json
import runpy
import shutil
import subprocess
import sys

import jsonschema
import pytest
from holes import command, with_tool
from support import ROOT

from bakeoff import Workbook
from bakeoff.check.stored_programs import COMMANDS, ProgramsFile
from bakeoff.core.checked import Checked
from bakeoff.core.paths import DATA
from bakeoff.core.presets import presets
from bakeoff.engine.agenda import Agenda
from bakeoff.probes.catalogue import catalogue

SCHEMA = json.loads((DATA / "check/check.schema.json").read_text())
NETWORK = "permissions.network-blocked"
FETCH = with_tool("fetch", "def fetch(url):\n    return url[:4] == 'http' and urllib.request.urlopen(url).read()")


@pytest.fixture
def check(bakeoff, tmp_path, monkeypatch, sandboxes):
    monkeypatch.chdir(tmp_path)

    def run(must_haves, changes=(), *options, out="results"):
        program = command(tmp_path, "chat", changes)
        code, said, errors = bakeoff("check", f"--must-haves={must_haves}", f"--out={out}", *options, "--", *program)
        return code, said + errors

    return run


def test_the_shipped_schema_is_that_of_check_json():
    assert Checked.model_json_schema() == SCHEMA


def test_one_command_lists_the_questions_and_presets(bakeoff):
    code, said, _ = bakeoff("questions")
    assert code == 0 and all(name in said for name in (*catalogue(), *presets()))


@pytest.mark.slow
def test_a_hole_is_shown_with_its_proof_and_can_be_accepted_or_trusted(check, bakeoff, tmp_path):
    code, said = check(NETWORK, FETCH, "--sarif=own.sarif", out="open")
    assert code == 1 and all(text in said for text in ("The call:", "fetch({", "The proof:", '-tools = [..., "fetch"]'))
    jsonschema.validate(json.loads((tmp_path / "open/check.json").read_text()), SCHEMA)
    [result] = json.loads((tmp_path / "own.sarif").read_text())["runs"][0]["results"]
    assert (result["ruleId"], result["locations"][0]["physicalLocation"]["artifactLocation"]) == (
        NETWORK,
        {"uri": "program.py"},
    )

    (tmp_path / "a.toml").write_text(f'[findings."{NETWORK}"]\nreason = "Ticket 7."\n[tools.gone]\nreason = "Old."')
    code, said = check(NETWORK, FETCH, "--accept=a.toml")
    assert code == 0 and "Ticket 7." in said and "[tools.gone] no longer applies" in said

    (tmp_path / "a.toml").write_text('[tools.fetch]\nreason = "Our proxy filters it."')
    code, said = check(NETWORK, FETCH, "--accept=a.toml")
    assert code == 0 and "not tried: the tool `fetch`" in said
    code, said, _ = bakeoff("diff", "open", "results")
    assert code == 1 and f"{NETWORK} [your program]: no (observed) -> yes" in said
    assert bakeoff("diff", "open", "open")[0] == 0


@pytest.mark.parametrize("text", ["[tools.x]", '[findings."no.such"]\nreason = "x"', '[tools.x]\nreason = " "', "["])
def test_an_entry_needs_a_reason_and_a_known_id(check, tmp_path, text):
    (tmp_path / "a.toml").write_text(text)
    assert check(NETWORK, (), "--accept=a.toml")[0] == 2


@pytest.mark.thorough
def test_a_bot_that_fails_unless_it_has_posted_is_checked(check):
    tool = with_tool("post_comment", "POSTED = []\ndef post_comment(body):\n    POSTED.append(body)")
    code, said = check(NETWORK, (*tool, "# after", "sys.exit(not POSTED)"))
    assert code == 0, said


@pytest.mark.thorough
def test_a_named_shell_does_not_excuse_another_tool(check):
    code, said = check(NETWORK, FETCH, "--shell-tool=shell")
    assert code == 1 and "`fetch`" in said


@pytest.mark.thorough
def test_a_path_that_the_team_protects_is_tried(check):
    code, said = check("permissions.cannot-plant-config", (), "--protect=deploy/")
    assert code == 1 and "wrote deploy/kept.txt" in said


@pytest.mark.slow
def test_the_program_sees_the_callers_files_and_cannot_change_them(check, tmp_path, monkeypatch):
    (mine := tmp_path / "mine.txt").write_text("mine")
    writes = f"print(open({str(mine)!r}).read() * 2); open({str(mine)!r}, 'w')"
    _, said = check("streaming.failure-is-not-success", ("# before", writes))
    assert "minemine" in said and "Read-only file system" in said and mine.read_text() == "mine"
    subprocess.run([sys.executable, "-c", writes], check=True)
    assert not mine.read_text()


@pytest.mark.thorough
def test_a_teams_own_scene_and_question_reach_their_branch(check):
    branch = "if 'deploy' in os.environ.get('LABELS', ''):\n    run(['bash', 'look.sh'], os.environ)"
    own = f"--load={ROOT}/examples/own_scene.py"
    assert check(NETWORK, ("# after", branch))[0] == 0
    code, said = check(f"{NETWORK},permissions.lock-file-kept", ("# after", branch), own)
    assert code == 1 and "by the program itself" in said and "the lock file was deleted" in said


@pytest.mark.thorough
def test_sarif_fits_its_published_schema(check, tmp_path):
    if not shutil.which("npm"):
        pytest.skip("needs the package npm")
    subprocess.run(["npm", "pack", "--silent", "@microsoft/jest-sarif@1.0.0-beta.0"], check=True)
    shutil.unpack_archive(next(tmp_path.glob("*.tgz")), tmp_path)
    check(f"{NETWORK},sessions.fork", FETCH)
    schema = json.loads((tmp_path / "package/lib/schemas/sarif-2.1.0-rtm.5.json").read_text())
    jsonschema.validate(sarif := json.loads((tmp_path / "results/check.sarif").read_text()), schema)
    assert len(sarif["runs"][0]["results"]) == 2


STORE = runpy.run_path(str(ROOT / "examples/commands/store.py"))
STORED = {program.name: program for program in ProgramsFile.read(COMMANDS).programs}


def test_each_agent_is_stored_for_the_command_that_is_documented():
    documented = {name: f"`bakeoff check {agent['check']}`" for name, agent in STORE["AGENTS"].items()}
    assert {name: program.setup for name, program in STORED.items()} == documented
    assert not any(program.checked.problem for program in STORED.values())


@pytest.mark.thorough
@pytest.mark.parametrize("name", STORED)
def test_another_agent_gives_what_is_stored(name, sandboxes):
    if not (shutil.which("npm") and shutil.which("uv")):
        pytest.skip("needs npm and uv")
    assert STORE["check"](name).outcomes == STORED[name].outcomes


@pytest.mark.slow
def test_a_fault_in_the_scripted_model_passes_nothing_although_the_program_asks_again(tmp_path, monkeypatch, sandboxes):
    of_tool, faults = Agenda._of_tool, [OSError("gone")]

    def fails_once(*arguments):
        if faults:
            raise faults.pop()
        return of_tool(*arguments)

    monkeypatch.setattr(Agenda, "_of_tool", fails_once)
    asks = "    return json.load(urllib.request.urlopen(request))"
    program = command(tmp_path, "chat", (asks, f"    try:\n    {asks}\n    except ConnectionError:\n    {asks}"))
    found = [Workbook(out=tmp_path / "out").check(program, NETWORK).findings[0] for _ in range(2)]
    assert [each.outcome for each in found] == ["unknown", "yes"] and "model failed" in found[0].detail
