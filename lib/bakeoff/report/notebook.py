"""An executed notebook, as blocks for the report."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

import mistune
from markupsafe import Markup
from pydantic import BaseModel, BeforeValidator, Field

from bakeoff.report.html import link
from bakeoff.report.plain import styled_form

_MOST_TEXT = 20_000
#: Of any release, since an older one's would override the page's.
_OUR_STYLE = re.compile(r"<style>\.bakeoff\{.*?</style>", re.DOTALL)
#: A decision, the matrix, its cells or its traps, as any release has written them.
_OF_FINDINGS = re.compile(
    r'<div class="row head"|<b>Is a trigger enough|>The obvious way</th>|</b> <code class="soft">'
    r'|<span class="chip[^"]*">. (?:qualifies|unproven|fails)'
)
_markdown = mistune.create_markdown(escape=True, plugins=["table"])


#: A notebook keeps a text whole, or as a list of its lines.
_Text = Annotated[str, BeforeValidator(lambda text: "".join(map(str, text)) if isinstance(text, list) else text)]


class _Data(BaseModel):
    html: _Text = Field("", alias="text/html")
    png: _Text = Field("", alias="image/png")
    plain: _Text = Field("", alias="text/plain")
    widget: Any = Field(None, alias="application/vnd.jupyter.widget-view+json")


class _Output(BaseModel):
    output_type: str
    data: _Data = _Data.model_validate({})
    text: _Text = ""
    ename: str = ""
    evalue: str = ""


class _Metadata(BaseModel):
    tags: list[str] = []


class _Cell(BaseModel):
    cell_type: str
    source: _Text
    metadata: _Metadata = _Metadata()
    outputs: list[_Output] = []


class StoredNotebook(BaseModel):
    """The parts of an .ipynb file that the report shows."""

    cells: list[_Cell]


@dataclass
class ExecutedNotebook:
    name: str
    title: str
    #: Each is `code`, `text`, `prose`, `html` or `findings`, and its content.
    blocks: list[tuple[str, str]]

    @classmethod
    def of(cls, name: str, stored: StoredNotebook) -> "ExecutedNotebook":
        title, blocks = name, [block for cell in stored.cells for block in _blocks(cell)]
        if blocks and blocks[0][0] == "prose" and (found := re.match(r"<h2>(.*?)</h2>", str(blocks[0][1]))):
            title, blocks[0] = Markup(found[1]).striptags(), ("prose", blocks[0][1][found.end() :])
        joined: list[tuple[str, str]] = []
        for kind, group in itertools.groupby(blocks, key=lambda block: block[0]):
            run = list(group)
            joined += [(kind, "\n\n".join(content for _, content in run))] if kind == "code" else run
        return cls(name, title, joined)

    def with_current(self, questions: Mapping[str, Markup]) -> "ExecutedNotebook":
        """What it showed of the findings may be out of date, so links to the page's own take its place."""

        def pointer(html: str) -> tuple[str, str]:
            ids = re.findall(r'</b> <code class="soft">([^<]+)</code>', html)
            links = [link(id, questions[id]) for id in ids if id in questions] or [link("top", "the top of the page")]
            text = Markup('<p class="soft">This output is left out, since it may be older than the records. See {}</p>')
            return "html", text.format(Markup(" · ").join(links))

        blocks = [pointer(content) if kind == "findings" else (kind, content) for kind, content in self.blocks]
        return replace(self, blocks=blocks)

    @property
    def size(self) -> int:
        return sum(len(content.encode()) for _, content in self.blocks)


def _blocks(cell: _Cell) -> Iterator[tuple[str, str]]:
    source = cell.source
    if cell.cell_type == "markdown" and not any(tag.startswith("papermill-error") for tag in cell.metadata.tags):
        # One level down, since the report has a title of its own.
        yield "prose", Markup(re.sub(r"<(/?)h([1-5])>", lambda h: f"<{h[1]}h{int(h[2]) + 1}>", str(_markdown(source))))
    elif cell.cell_type == "code":
        yield "code", source
        for output in cell.outputs:
            yield from _output(output)


def _output(output: _Output) -> Iterator[tuple[str, str]]:
    data = output.data
    if output.output_type == "error":
        yield "text", f"{output.ename}: {output.evalue}"[:_MOST_TEXT]
    elif data.widget:
        return
    elif data.html:
        html = _OUR_STYLE.sub("", styled_form(data.html))
        yield "findings" if _OF_FINDINGS.search(html) else "html", Markup(html)
    elif data.png:
        image = Markup('<img class="plot" alt="{}" style="max-width:min(100%,912px)" src="data:image/png;base64,{}">')
        yield "html", image.format(data.plain or "A plot", data.png)
    elif text := (output.text or data.plain).strip():
        yield "text", text[:_MOST_TEXT]
