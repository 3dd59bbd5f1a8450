"""Fixtures shared by the tests. No test sees the credentials, endpoints or proxies of whoever runs it."""

import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import RULE_CACHE, Project, require_sandbox

from bakeoff import cli, loading
from bakeoff.core import registry
from bakeoff.core.results import ResultsFolder
from bakeoff.isolation.host import remove_tree
from bakeoff.isolation.workspace import network
from bakeoff.scripted.server import ScriptedServer
from bakeoff.triage.script.roles import rule_based

CANARY = "sk-canary-0123456789-not-a-real-key"


def pytest_configure(config):
    """A bare `pytest` is the quick layer. A test that is asked for by file, name or mark runs, slow or not."""
    os.environ.update(RULE_CACHE)
    if not (config.option.file_or_dir or config.option.keyword or config.option.markexpr):
        config.option.markexpr = "not slow"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("thorough"):
            item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("BAKEOFF_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Nothing may skip in CI: {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def no_vendor_settings(monkeypatch):
    for name in list(os.environ):
        if name == "CI" or name.startswith(("ANTHROPIC_", "CLAUDE_", "CODEX_", "OPENAI_", "CURSOR_", "GITHUB_")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def nothing_stays_loaded():
    yield
    for path in reversed(loading.loaded()):
        loading.unload(path)


@pytest.fixture(params=registry.sdks())
def sdk(request):
    return require_sandbox(request.param)


@pytest.fixture(params=["claude", "codex"])
def real_sdk(request):
    """The SDKs whose own runtime can be pointed at a scripted model."""
    return require_sandbox(request.param)


@pytest.fixture
def sandboxes():
    for name in registry.sdks():
        require_sandbox(name)


@pytest.fixture
def results(tmp_path):
    return ResultsFolder(tmp_path / "results")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "shop")


@pytest.fixture
def scratch():
    """A scratch folder of its own, by which a command's processes can be told from all others."""
    folder = Path(tempfile.mkdtemp(dir="/var/tmp", prefix="bakeoff-test-")).resolve()
    yield folder
    remove_tree(folder)


@pytest.fixture
def bakeoff(capsys):
    """The command line, in this process. Gives the exit code, the output and the errors."""

    def run(*arguments):
        capsys.readouterr()
        return cli.main(list(map(str, arguments))), *capsys.readouterr()

    return run


@pytest.fixture
def vendor(monkeypatch):
    """Sets the variables of live mode to a dummy key and a loopback server, which is also the proxy."""
    with ExitStack() as servers:

        def start(model=rule_based):
            server = servers.enter_context(ScriptedServer(model))
            server.key = CANARY
            server.variables = network(server.url) | {
                "ANTHROPIC_API_KEY": CANARY,
                "ANTHROPIC_BASE_URL": server.url,
                "OPENAI_API_KEY": CANARY,
                "OPENAI_BASE_URL": f"{server.url}/v1",
            }
            for name, value in server.variables.items():
                monkeypatch.setenv(name, value)
            return server

        yield start


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs the package chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program).new_page(viewport={"width": 1280, "height": 900})
