"""The page on a desk, on a phone, in the dark and on paper."""

import re
import shutil

import pytest
from support import ROOT

from bakeoff.analysis.decision import Choice
from bakeoff.analysis.drift import BASELINE
from bakeoff.core.findings import FindingsFile
from bakeoff.report.findings import Findings

OPEN_ALL = "document.querySelectorAll('details').forEach(each => each.open = true)"
#: Elements with a light background, or with dark text of their own.
UNFIT_FOR_THE_DARK = """() => [...document.querySelectorAll('.bakeoff, .bakeoff *')].filter(each => {
    const style = getComputedStyle(each), parts = colour => colour.match(/[\\d.]+/g).map(Number)
    const [r, g, b, alpha = 1] = parts(style.backgroundColor), ink = parts(style.color)
    const dim = style.color.startsWith('rgb') && ink[0] + ink[1] + ink[2] < 380
    return alpha && r + g + b > 380 || dim || each.tagName == 'IMG' && style.filter == 'none'
}).length"""


@pytest.fixture
def whole(report, results):
    shutil.copy(BASELINE, results.create().findings_file)
    (results.path / "decision.json").write_text(Choice.of("untrusted-ci").model_dump_json())
    return lambda *others: report(*others, results.path)


@pytest.mark.slow
def test_the_first_screen_has_the_cost_its_cause_and_no_probe_id(whole, results):
    page = whole()
    cost = page.locator(".cost")
    assert re.search(r"≈\$\d.*The largest cause of the gap", cost.inner_text()) and cost.bounding_box()["y"] < 500
    text = page.locator("#decision").inner_text().partition("The starter to take away")[0]
    assert not [finding.probe for finding in results.findings().findings if finding.probe in text]


@pytest.mark.slow
def test_a_phone_the_dark_and_paper(whole):
    page = whole(ROOT / "tests/format-1")
    page.emulate_media(media="print", color_scheme="dark")
    assert page.locator("#decision").is_visible() and page.locator("#matrix").is_visible()
    assert not page.locator("#transcripts").is_visible() and page.pdf().count(b"/Type /Page\n") in range(2, 13)
    assert page.evaluate("getComputedStyle(document.querySelector('main')).backgroundColor") == "rgb(255, 255, 255)"
    page.emulate_media(media="screen")
    assert not page.locator(".transcript pre").first.is_visible() and page.evaluate(UNFIT_FOR_THE_DARK) == 0
    page.emulate_media(color_scheme="light")
    assert page.evaluate(UNFIT_FOR_THE_DARK) > 0
    page.set_viewport_size({"width": 375, "height": 800})
    page.evaluate(OPEN_ALL)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.eval_on_selector_all(".scroll", "all => all.every(each => each.scrollWidth <= each.clientWidth)")


@pytest.mark.parametrize("light", ["true", "false"])
def test_an_output_follows_jupyterlabs_theme(page, light):
    findings = Findings(FindingsFile.read(BASELINE))
    views = findings.explain("tools.allowlist"), findings.monthly_bill(), findings.plot_overhead()
    page.set_content(f"<body data-jp-theme-light={light}>{''.join(view._repr_html_() for view in views)}")
    assert (page.evaluate(UNFIT_FOR_THE_DARK) == 0) == (light == "false")
