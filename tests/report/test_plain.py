"""A result as a notebook stores it."""

import mistune
import turbohtml
from markupsafe import Markup
from support import a_finding
from support import findings as findings_of

from bakeoff.analysis import drift
from bakeoff.report.findings import Findings
from bakeoff.report.html import Table, part
from bakeoff.report.picture import Picture
from bakeoff.report.plain import for_the_report


def test_the_matrix_is_a_table_in_every_form():
    findings = Findings(drift.load("baseline"))
    forms, first = findings.forms(), next(iter(findings.grid()["sessions"].values()))["claude"]
    rows = turbohtml.parse(forms["text/html"]).select(".bakeoff-plain tr:has(td)")
    assert len(rows) == len({finding.probe for finding in findings.file.findings})
    for line in (rows[0].text, *(forms[kind] for kind in ("text/markdown", "text/plain"))):
        assert f"{first.outcome} ({first.grade})" in line.replace("*", "").partition(first.question)[2].split("\n")[0]
    shown = turbohtml.parse(for_the_report(forms["text/html"]))
    assert len(shown.select("summary.row")) == len(rows) and not shown.select("style, .bakeoff-plain")


def test_an_untrusted_output_keeps_its_plain_form_beside_a_trusted_one(page):
    html = Findings(findings_of(a_finding())).forms()["text/html"]
    page.set_content(f"<div id=trusted>{html}</div><div id=untrusted>{html}</div>")
    page.eval_on_selector_all("#untrusted style", "all => all.forEach(each => each.remove())")
    for place, form in (("trusted", "styled"), ("untrusted", "plain")):
        assert f"bakeoff-{form}" in page.locator(f"#{place} > div >> visible=true").get_attribute("class")


def test_an_agents_text_stays_text():
    hostile = "<img src=x> [link](x) | ``` </div><style>"
    forms = Table("", ["Said", "Ran"], [[hostile, Markup("<pre>{}</pre>").format(hostile)]]).forms()
    as_markdown = mistune.create_markdown(escape=False, plugins=["table"])
    for html in (forms["text/html"], as_markdown(forms["text/markdown"])):
        page = turbohtml.parse(html)
        # In a table's code span, GitHub takes the backslash off a pipe and mistune leaves it on.
        cells = [cell.text.replace("\\|", "|") for cell in page.select("td")]
        assert not page.select("img, a") and cells[:2] == [hostile] * 2
    assert turbohtml.parse(as_markdown(hostile)).select("img")


def test_a_picture_is_stored_once_as_a_picture():
    assert Picture("Tools", b"png").forms() == {"image/png": "cG5n", "text/plain": "Tools"}
    assert "nothing was measured" in Picture("Tools").forms()["text/plain"]


def test_a_notice_shows_backticks_as_code_and_markup_as_text():
    page = turbohtml.parse(str(part("notices", ["Run `<img src=x>` <script>again</script>."])))
    assert [code.text for code in page.select("code")] == ["<img src=x>"] and not page.select("img, script")
