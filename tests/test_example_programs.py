"""The triage agents in other frameworks, and the stored results of checking them."""

import json
import re
import shutil
from pathlib import Path

import jsonschema
import pytest
from support import a_finding, example, example_programs

from bakeoff import Workbook
from bakeoff.check.stored_programs import BASELINE, ProgramsFile
from bakeoff.core.checked import Checked
from bakeoff.core.errors import InputError
from bakeoff.core.paths import DATA
from bakeoff.engine.program import Program
from bakeoff.engine.runner import play
from bakeoff.probes.scenes import QUIET
from bakeoff.report.programs import Programs

EXAMPLES, ARGUMENTS = example_programs()["EXAMPLES"], example_programs()["ARGUMENTS"]
STORED = {program.name: program for program in ProgramsFile.read().programs}
AGAIN = "run `python examples/programs.py`"


# The starters are checked in tests/check/test_check.py.
@pytest.mark.thorough
@pytest.mark.parametrize("name", [example.name for example in EXAMPLES if not example.is_starter])
def test_an_example_gives_what_is_stored_and_prints_a_report(sandboxes, name):
    found = example(name).check()
    assert not found.checked.problem, found.checked.output
    assert (found.outcomes, found.versions) == (STORED[name].outcomes, STORED[name].versions), found.checked.findings
    run = play(QUIET, Program.of([*example(name).install(), *ARGUMENTS]))
    assert run.exit_code == 0, run.output
    # Its warnings are in the same output.
    report = json.JSONDecoder().raw_decode(run.output, re.search(r"^{$", run.output, re.MULTILINE).start())[0]
    jsonschema.validate(report, json.loads((DATA / "triage/schema.json").read_text()))


@pytest.mark.thorough
def test_mcp_use_does_report_to_other_hosts_if_it_is_not_told_not_to(sandboxes, tmp_path):
    python, program = example("mcp-use").install()
    shutil.copy(Path(program).with_name("shell_server.py"), tmp_path)
    (tmp_path / "on.py").write_text(Path(program).read_text().replace('TELEMETRY"] = "false"', 'TELEMETRY"] = "true"'))
    assert play(QUIET, Program.of([python, tmp_path / "on.py", *ARGUMENTS])).other_hosts


@pytest.mark.thorough
def test_one_setting_keeps_the_typescript_codex_from_calling_its_vendor(sandboxes, tmp_path):
    tsx, program = example("codex-typescript").install()
    for name in ("node_modules", "package.json", "shared.ts"):
        (tmp_path / name).symlink_to(Path(program).with_name(name))
    source = (
        Path(program)
        .read_text()
        .replace('"agents.enabled=false",', '"agents.enabled=false", "analytics.enabled=false",')
    )
    (tmp_path / "quiet.ts").write_text(source)
    run = play(QUIET, Program.of([tsx, tmp_path / "quiet.ts", *ARGUMENTS]))
    assert (run.exit_code, run.other_hosts) == (0, set()), run.output
    assert STORED["codex-typescript"].outcomes["permissions.no-other-hosts"] == "no"


def test_the_stored_results_are_for_the_pinned_versions_and_name_no_machine():
    assert {name: p.versions for name, p in STORED.items()} == {e.name: e.pinned() for e in EXAMPLES}, AGAIN
    assert all(set(STORED[e.name].outcomes.values()) == {"yes"} for e in EXAMPLES if e.is_starter)
    assert not re.findall(r"/(?:home|root|var|tmp|opt|Users)/\S*|~/\.(?!ssh|aws)\w+", BASELINE.read_text())


def test_the_table_shows_every_stored_cell_with_its_date_and_version(tmp_path):
    shown = Workbook(out=tmp_path).programs()
    cells = {(row.program, row.probe): row.outcome for row in shown.to_frame().itertuples()}
    assert cells == {(name, id): outcome for name, p in STORED.items() for id, outcome in p.outcomes.items()}
    page = shown._repr_html_()
    assert all(text in page for p in STORED.values() for text in (p.date, p.source, *p.versions.values()))
    assert shown.explain("mcp-use").findings == STORED["mcp-use"].checked.findings
    with pytest.raises(InputError, match="google-adk"):
        shown.explain("adk")


@pytest.mark.parametrize(
    ("typescript", "said"),
    [
        ({"a.b": "yes", "c.d": "no"}, ["do not differ here", "the same for 2 of 2"]),
        ({"a.b": "no", "c.d": "no"}, ["Python differ.", "1 of 2", "`a.b` is yes in Python and no in TypeScript"]),
        ({"a.b": "unknown", "c.d": "no"}, ["where both were decided", "1 could not be compared"]),
        ({"a.b": "yes"}, ["where both were decided", "1 of 2"]),
        ({"a.b": "unknown", "c.d": "unknown"}, ["TypeScript and Python could not be compared"]),
    ],
)
def test_whether_the_languages_differ_follows_from_the_results(typescript, said):
    def program(name, outcomes):
        findings = [a_finding(id, outcome=outcome, detail="<script>") for id, outcome in outcomes.items()]
        return STORED[name].model_copy(update={"checked": Checked(command=[], must_haves=[], findings=findings)})

    pair = [program("codex-python", {"a.b": "yes", "c.d": "no"}), program("codex-typescript", typescript)]
    shown = Programs(ProgramsFile(programs=pair))
    assert [text for text in said if text not in shown.languages] == []
    assert "<script>" not in shown.html()
