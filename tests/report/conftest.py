import pytest


@pytest.fixture
def report(page, results, bakeoff):
    """Renders the folders, or else `results`, and opens the page."""

    def open_page(*folders, address=""):
        code, _, errors = bakeoff("report", *(folders or [results.path]), f"--out={results.path}")
        assert code == 0, errors
        page.goto("about:blank")
        page.goto((results.path / "report.html").as_uri() + address)
        return page

    return open_page
