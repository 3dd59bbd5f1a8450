"""The manual's links, and its tutorial word for word."""

import re
import subprocess
from pathlib import Path

import mistune
import pytest
import turbohtml
from support import BAKEOFF, ROOT, environment

FOLDERS = ("docs", "lib", "data/golden", "benchmarks")
PAGES = [*ROOT.glob("*.md"), *(page for folder in FOLDERS for page in (ROOT / folder).rglob("*.md"))]
render = mistune.create_markdown(escape=False, plugins=["table"])


def parsed(page):
    return turbohtml.parse(render(page.read_text()))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    for address in (link.attrs["href"] for link in parsed(page).select("a[href]:not([href^=http])")):
        path, _, heading = address.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), address
        if heading:
            headings = (each.text.lower() for each in parsed(target).select("h1, h2, h3"))
            assert heading in {re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings}, address


@pytest.mark.slow
@pytest.mark.thorough
def test_the_tutorial(sandboxes, scratch, tmp_path):
    """Each block of commands ends as it says, and prints the text that follows it."""
    variables = environment(scratch)
    variables["PATH"] = f"{Path(BAKEOFF[0]).parent}:{variables['PATH']}"
    blocks, printed = parsed(ROOT / "docs/tutorial.md").select("pre > code"), ""
    for block in blocks:
        if "language-text" in block.attrs["class"]:
            assert block.text.strip() in printed
            continue
        # The tests already run in the environment that `uv run` would make.
        commands = ["bash", "-ec", block.text.replace("uv run ", "")]
        done = subprocess.run(commands, cwd=tmp_path, env=variables, capture_output=True, text=True)
        printed = done.stdout + done.stderr
        assert done.returncode == ("# exits with 1" in block.text), printed
    assert len(blocks) > 5 and all((tmp_path / "results" / name).exists() for name in ("decision.md", "check.html"))
