"""A result without our stylesheet, which GitHub and an untrusted notebook both take away."""

import turbohtml
from markupsafe import Markup

_ROWS_ARE_SHUT = "<p><i>The rows open in report.html, and in JupyterLab once this notebook is trusted.</i></p>"
#: Where this style element is obeyed, the two forms beside it change places. Its rules reach every open notebook, so
#: they must not match an untrusted one's outputs, which have lost their own. JupyterLab drops a bare `hidden`.
_SWITCH = (
    "<style>.bakeoff-plain:has(+style){display:none}style+.bakeoff-styled{display:block!important}</style>"
    '<div class="bakeoff-styled" hidden="hidden" style="display:none">'
)


def forms(markup: Markup, styled: str) -> dict[str, str]:
    """By MIME type. A viewer cleans the HTML and shows it, whatever else it is offered, so that holds both forms."""
    plain = _without_layout(markup)
    page = turbohtml.parse(plain)
    # Neither Markdown nor text can fold, or hold a picture of this size.
    for node in page.select("details:not([open]) > :not(summary), img"):
        node.extract()
    return {
        "text/html": f'<div class="bakeoff-plain tex2jax_ignore mathjax_ignore">{plain}</div>{_SWITCH}{styled}</div>',
        "text/markdown": f'<div class="tex2jax_ignore mathjax_ignore">\n\n{page.to_markdown()}\n\n</div>',
        "text/plain": page.to_text(),
    }


def for_the_report(html: str) -> str:
    """Of one of our outputs, only the styled form, without its stylesheet, which would override the page's."""
    ours = turbohtml.parse(html).select_one("body > .bakeoff, .bakeoff-styled > .bakeoff")
    return html if ours is None else f'<div class="bakeoff">{ours.inner_html}</div>'


def _without_layout(markup: Markup) -> str:
    """A grid of `row`s is a table only by the stylesheet, so it becomes a real one."""
    page = turbohtml.parse(f"<body>{markup}")
    # An SDK's colour is chosen for our own background.
    for element in page.select("[style]:not(img)"):
        del element.attrs["style"]
    # Bare, "no observed" would read as one phrase.
    for grade in page.select("span.grade"):
        grade.replace_with(*turbohtml.parse(Markup("<i>({})</i>").format(grade.text)).select("i"))
    heads = page.select(".row.head")
    for head in heads:
        rows = [_table_row(head, "th")]
        for sibling in [node for node in head.next_siblings if isinstance(node, turbohtml.Element)]:
            row = sibling.select_one(":scope > summary.row")
            if row is None:
                break
            rows.append(_table_row(row, "td"))
            sibling.extract()
        table = f"<table>{''.join(rows)}</table>{_ROWS_ARE_SHUT * (head == heads[-1])}"
        head.replace_with(*turbohtml.parse(table).select("body > *"))
    for element in page.select("[id]"):
        del element.attrs["id"]
    for cell in page.select("th, td"):
        cell.attrs["style"] = "text-align:left"
    return "".join(body.inner_html for body in page.select("body"))


def _table_row(row: turbohtml.Element, tag: str) -> str:
    cells = (f"<{tag}>{cell.inner_html}</{tag}>" for cell in row.select(":scope > *"))
    return f"<tr>{''.join(cells)}</tr>"
