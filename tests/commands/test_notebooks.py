"""The notebooks under papermill, `bakeoff run` and JupyterLab."""

import json
import subprocess
import sys

import nbformat
import pytest
from support import BAKEOFF, ROOT, environment, everything_in, wait_for

from bakeoff import Workbook
from bakeoff.core.steps import Report

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.fixture
def variables(scratch):
    """A user whose own `python3` kernel is some other, broken, Python."""
    made = environment(scratch)
    kernel = scratch / "home/.local/share/jupyter/kernels/python3"
    kernel.mkdir(parents=True)
    (kernel / "kernel.json").write_text(json.dumps({"argv": ["false"], "language": "python", "display_name": "Old"}))
    return made


def papermill(variables, folder, *parameters):
    command = [sys.executable, "-m", "papermill", ROOT / "notebooks/01_triage.ipynb", "executed.ipynb", *parameters]
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_offline_and_without_outputs(path):
    cells = [cell for cell in json.loads(path.read_text())["cells"] if cell["cell_type"] == "code"]
    assert cells[0]["metadata"]["tags"] == ["parameters"] and "\nlive = False" in "".join(cells[0]["source"])
    assert not any(cell["outputs"] for cell in cells)
    assert cells[-1]["source"][0].startswith("book.finish(")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "out", "folder"),
    [(".", None, "results"), ("notebooks", None, "results"), ("notebooks", "results", "notebooks/results")],
)
def test_a_notebook_and_the_command_line_share_one_folder(tmp_path, monkeypatch, start, out, folder):
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / start)
    book = Workbook("cursor", out=out)
    book.probe("sessions.hosted")
    assert book.report() == tmp_path / folder / "report.html"
    assert "open a pull request" in (book.folder / "report.html").read_text()


@pytest.mark.slow
def test_bad_input_in_a_cell_shows_its_message_alone(variables, tmp_path):
    assert papermill(variables, tmp_path, "-p", "sdks", "clod").returncode == 1
    cells = json.loads((tmp_path / "executed.ipynb").read_text())["cells"]
    [error] = [output for cell in cells for output in cell.get("outputs", [])]
    assert error["ename"] == "InputError" and error["traceback"] == [f"InputError: {error['evalue']}"]


@pytest.mark.thorough
def test_live_false_as_text_starts_no_paid_run(sandboxes, variables, vendor, tmp_path, results):
    server = vendor()
    parameters = ["-p", "live", "false", "-p", "sdks", "claude,codex", "-p", "case", "flaky", "-p", "audit", "false"]
    done = papermill(variables | server.variables, tmp_path, *parameters)
    assert done.returncode == 0, done.stderr
    assert sorted((r.sdk, r.evidence, r.verdict) for r in results.records()) == [
        ("claude", "observed", "flaky"),
        ("codex", "observed", "flaky"),
    ]
    assert not server.requests and server.key not in everything_in(tmp_path)


@pytest.mark.slow
def test_a_notebook_saved_as_live_starts_no_paid_run_without_the_flag(sandboxes, variables, vendor, tmp_path, results):
    server, notebook = vendor(), (ROOT / "notebooks/07_golden_set.ipynb").read_text()
    edited = notebook.replace("live = False", "live = True").replace("budget_usd = None", "budget_usd = 5")
    (tmp_path / "mine.ipynb").write_text(edited)
    command = [*BAKEOFF, "run", "mine.ipynb", "--sdks=codex", "--set=cases=infra"]
    subprocess.run(command, cwd=tmp_path, env=variables | server.variables, check=True)
    assert [record.evidence for record in results.records()] == ["observed"] and not server.requests
    done = subprocess.run([*command, "--live"], cwd=tmp_path, env=variables | server.variables, capture_output=True)
    assert done.returncode == 0 and {record.evidence for record in results.records()} == {"observed", "live"}
    assert server.key not in everything_in(results.path)


@pytest.mark.thorough
def test_a_commit_made_of_digits_is_never_changed(variables, project, tmp_path):
    own = ["-p", "repo", project.repo, "-p", "log", project.log]
    assert "-r commit" in papermill(variables, tmp_path, *own, "-p", "commit", "0123456").stderr
    assert "no commit '0123456'" in papermill(variables, tmp_path, *own, "-r", "commit", "0123456").stderr


@pytest.mark.thorough
def test_run_fails_if_a_run_does(sandboxes, variables, project, results):
    own = [f"--set=repo={project.repo}", f"--set=log={project.log}", "--set=test_command=no-such-runner"]
    command = [*BAKEOFF, "run", "01_triage", "--sdks=codex", *own, f"--out={results.path}"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode == 1 and "the test runner is missing" in done.stdout
    assert "harness-error" in (results.path / "report.html").read_text()


@pytest.mark.thorough
def test_run_writes_the_matrix_to_the_step_summary(variables, results, tmp_path):
    summary = tmp_path / "summary.md"
    command = [*BAKEOFF, "run", "00_decision", "--sdks=cursor", f"--out={results.path}"]
    subprocess.run(command, env=variables | {"GITHUB_STEP_SUMMARY": str(summary)}, check=True)
    assert "| Question | Cursor SDK † |" in summary.read_text() and "*(documented)*" in summary.read_text()


@pytest.mark.thorough
def test_a_reader_picks_must_haves_in_jupyterlab(variables, page, tmp_path, scratch):
    notebook = (ROOT / "notebooks/00_decision.ipynb").read_text()
    (tmp_path / "00_decision.ipynb").write_text(notebook.replace("sdks = None", "sdks = 'cursor'"))
    quiet = ["--LabApp.news_url=''", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    quiet += ["--LabApp.extension_manager=readonly", "--no-browser"]
    command = [sys.executable, "-m", "jupyterlab", "--allow-root", "--ip=127.0.0.1", "--port=0", *quiet]
    runtime = scratch / "runtime"

    def run_menu(menu, item):
        page.get_by_role("menuitem", name=menu, exact=True).click()
        page.locator(".lm-Menu").get_by_text(item, exact=True).click()

    with subprocess.Popen(command, cwd=tmp_path, env=variables | {"JUPYTER_RUNTIME_DIR": str(runtime)}) as lab:
        try:
            wait_for(lambda: list(runtime.glob("jpserver-*-open.html")))
            server = json.loads(next(runtime.glob("jpserver-*.json")).read_text())
            page.set_default_timeout(120_000)
            page.set_viewport_size({"width": 1280, "height": 2600})
            page.goto(f"{server['url']}lab/tree/00_decision.ipynb?token={server['token']}")
            page.get_by_text("| Idle").wait_for()
            run_menu("Run", "Run All Cells")
            page.get_by_label("Preset").select_option(label="Hosted runs")
            page.get_by_role("button", name="Decide").click()
            page.locator(".widget-html").get_by_text("Cursor SDK is unproven").wait_for()
            record = tmp_path / "results/decision.md"
            assert "Hosted runs" in record.read_text()
            assert not page.get_by_text("to show the form").is_visible()

            page.get_by_text("what you chose in the form (Hosted runs)").nth(2).wait_for(state="attached")
            page.keyboard.press("Control+s")
            wait_for(lambda: "what you chose in the form (Hosted runs)" in (tmp_path / "00_decision.ipynb").read_text())

            record.unlink()
            run_menu("Run", "Run All Cells")
            page.get_by_text("what you chose in the form (Hosted runs)").filter(visible=True).first.wait_for()
            assert "Hosted runs" in record.read_text()
            page.get_by_label("Preset").wait_for()
            page.get_by_text("| Idle").wait_for()

            page.keyboard.press("Control+s")
            wait_for(lambda: "what you chose" in (tmp_path / "00_decision.ipynb").read_text())
            run_menu("Kernel", "Shut Down Kernel")
            page.get_by_text("No Kernel").first.wait_for()
            page.reload()
            page.get_by_text("to show the form").wait_for()
            gone = page.get_by_text("model not found")
            gone.first.wait_for(state="attached")
            assert not any(message.is_visible() for message in gone.all())

            # The parameters are those that the pick replaced, and they count all the same.
            subprocess.run([*BAKEOFF, "run", "00_decision.ipynb"], cwd=tmp_path, env=variables, check=True)
            assert "Unattended CI" in record.read_text()
        finally:
            lab.terminate()


@pytest.mark.thorough
def test_papermill_takes_a_prompt_and_fails_on_a_gate_by_default(sandboxes, variables, vendor, tmp_path, results):
    invented = {"category": "infra", "failing_tests": [], "suspect_commit": "unknown", "next_step": "Wait."}
    server = vendor(lambda request: Report(invented | {"evidence": "> No space left on the moon"}))
    (tmp_path / "mine.md").write_text("Triage it our way, as team heron does.")
    given = {"live": "true", "sdks": "codex", "case": "flaky", "audit": "false", "prompt": "mine.md"}
    parameters = [word for pair in given.items() for word in ("-p", *pair)]
    done = papermill(variables | server.variables, tmp_path, *parameters, "-p", "fail_on_gates", "false")
    assert done.returncode == 0, done.stderr
    done = papermill(variables | server.variables, tmp_path, *parameters)
    assert done.returncode == 1 and "GatesFailed: codex: rejected" in done.stderr
    assert "rejected" in (results.path / "report.html").read_text()
    assert [record.status for record in results.records()] == ["rejected"] * 2
    assert server.requests and all("team heron" in request.body for request in server.requests)


def test_the_progress_bar_leaves_nothing_in_a_notebook(variables, tmp_path):
    source = "from bakeoff.core.progress import progress\nwith progress('probing', 'cell', 2) as advance: advance()"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), tmp_path / "bar.ipynb")
    command = [sys.executable, "-m", "papermill", "-k", "bakeoff", "-l", "python", "bar.ipynb", "-"]
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, check=True)
    [cell] = json.loads(done.stdout)["cells"]
    assert ["".join(text) for output in cell["outputs"] for text in output["data"].values()] == [""]
