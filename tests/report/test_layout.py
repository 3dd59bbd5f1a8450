"""The page on a desk, on a phone, in the dark and on paper."""

import re
import shutil

import pytest
from support import ROOT, a_finding
from support import findings as findings_of

from bakeoff import Workbook
from bakeoff.analysis.decision import Choice
from bakeoff.analysis.drift import BASELINE
from bakeoff.core import registry
from bakeoff.core.findings import FindingsFile
from bakeoff.probes.catalogue import catalogue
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


@pytest.mark.thorough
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


@pytest.mark.slow
def test_the_brief_prints_on_two_pages(whole, results):
    file = results.findings()
    file.findings = [finding for finding in file.findings if finding.sdk in registry.sdks()]
    results.findings_file.write_text(file.model_dump_json())
    page = whole()
    page.add_style_tag(content="section{display:none!important}#decision{break-after:auto!important}")
    assert [page.pdf(format=paper).count(b"/Type /Page\n") for paper in ("A4", "Letter")] == [2, 2]


@pytest.mark.thorough
@pytest.mark.parametrize("address", ["cost.turn-limit", "cost.turn-limit/cursor", "permissions.credentials-unreadable"])
def test_a_link_shows_its_question_on_a_phone_and_after_a_reload(whole, address):
    page = whole()
    page.set_viewport_size({"width": 375, "height": 700})
    url, question = page.url, catalogue()[address.partition("/")[0]].question.replace("`", "")
    page.goto("about:blank")

    def scroll_and_reload():
        # Only once the reader has scrolled does a reload go by the position, and not by the address.
        start = page.evaluate("scrollY")
        page.mouse.wheel(0, -20)
        page.wait_for_function("start => scrollY < start - 19", arg=start)
        page.reload()

    for arrive in (lambda: page.goto(f"{url}#{address}"), scroll_and_reload):
        arrive()
        page.wait_for_function("() => document.querySelector(':target').checkVisibility() && scrollY > 0")
        boxes = [each.bounding_box() for each in page.get_by_text(question).filter(visible=True).all()]
        assert any(0 <= box["y"] < 500 for box in boxes) and 0 <= page.locator(":target").bounding_box()["y"] < 500


@pytest.mark.thorough
def test_the_workload_and_prices_of_the_notebook_reach_the_report_and_the_record(whole, results):
    def dollars(text):
        return int(re.search(r"comes to ≈\$([\d,]+)", text)[1].replace(",", ""))

    before = dollars(whole().locator(".cost").inner_text())
    rates = {"input": 1, "cache_read": 1, "cache_write": 1, "output": 1}
    Workbook(out=results.path).assume({"not-in-use": rates}, runs_per_day=400)
    for text in (whole().locator(".cost").inner_text(), (results.path / "decision.md").read_text()):
        assert "400 times a day" in text and "Your prices for not-in-use are not used" in text
        assert dollars(text) == pytest.approx(10 * before, abs=5)
    assert f"≈${dollars(text):,}" in whole().locator("[data-address=cost] tr").nth(1).inner_text()


def test_a_page_says_what_it_lacks(report, results):
    results.add_findings(findings_of(a_finding()))
    said = report().locator(".lacks").inner_text()
    assert f"{len(catalogue()) - 1} of the {len(catalogue())} questions were not asked" in said
    assert "no decision" in said and "nothing on Codex SDK or Cursor SDK" in said


@pytest.mark.thorough
@pytest.mark.parametrize("light", ["true", "false"])
def test_an_output_follows_jupyterlabs_theme(page, light):
    findings = Findings(FindingsFile.read(BASELINE))
    views = findings.explain("tools.allowlist"), findings.monthly_bill(), findings.plot_overhead()
    page.set_content(f"<body data-jp-theme-light={light}>{''.join(view._repr_html_() for view in views)}")
    assert (page.evaluate(UNFIT_FOR_THE_DARK) == 0) == (light == "false")
