"""What makes a team's program another one, so that a sweep runs it again."""

import pytest

from bakeoff.core.command import Command


@pytest.fixture
def program(tmp_path, monkeypatch):
    (tmp_path / "team/src").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "team")
    (tmp_path / "team/src/agent.sh").write_text("true")
    (tmp_path / "team/node_modules").mkdir()
    return Command("bash src/agent.sh")


@pytest.mark.parametrize(
    ("name", "text", "is_another"),
    [
        *((f"src/{name}", "new", True) for name in ("prompt.txt", "settings.json", "prompts/review.j2", "Makefile")),
        ("src/prompt.xml", "<task/>", True),
        ("node_modules/.package-lock.json", "{}", True),
        ("src/.venv/lib/python3.12/site-packages/openai-9.dist-info/METADATA", "Version: 9", True),
        *((f"src/{name}", "new", False) for name in ("cases.csv", "logs/1.log", "sweep.ipynb", "scoring.py", ".env")),
        ("src/junit.xml", "<?xml version='1.0'?><testsuites/>", False),
        ("src/printed.txt", "", False),
    ],
)
def test_a_change_beside_it(program, tmp_path, name, text, is_another):
    before, file = program.version, tmp_path / "team" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    assert (program.as_it_stands([tmp_path / "team/src/scoring.py"]).version != before) == is_another


def test_a_new_release_of_the_command_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.chdir("/tmp")
    (tmp_path / "agent").touch(0o755)
    before = Command("agent").version
    (tmp_path / "agent").write_text("#!/bin/sh")
    assert Command("agent").version != before
