"""An executed notebook, as blocks for the report."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

import mistune
from markupsafe import Markup
from pydantic import BaseModel, BeforeValidator, Field

from bakeoff.report.html import link
from bakeoff.report.plain import for_the_report

_MOST_TEXT = 20_000


#: A notebook keeps a text whole, or as a list of its lines.
_Text = Annotated[str, BeforeValidator(lambda text: "".join(map(str, text)) if isinstance(text, list) else text)]


class _Data(BaseModel):
    html: _Text = Field("", alias="text/html")
    png: _Text = Field("", alias="image/png")
    plain: _Text = Field("", alias="text/plain")
    widget: Any = Field(None, alias="application/vnd.jupyter.widget-view+json")


class _Ours(BaseModel):
    findings: list[str] | None


class _About(BaseModel):
    bakeoff: _Ours | None = None


class _Output(BaseModel):
    output_type: str
    metadata: _About = _About()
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


class Block(NamedTuple):
    #: `code`, `text`, `prose` or `html`.
    kind: str
    content: str
    #: See `View.of_findings`.
    findings: list[str] | None = None


@dataclass
class ExecutedNotebook:
    name: str
    title: str
    blocks: list[Block]

    @classmethod
    def of(cls, name: str, stored: StoredNotebook) -> "ExecutedNotebook":
        title, cells = name, stored.cells
        if cells and cells[0].cell_type == "markdown" and cells[0].source.startswith("# "):
            title, _, rest = cells[0].source.removeprefix("# ").partition("\n")
            cells = [cells[0].model_copy(update={"source": rest}), *cells[1:]]
        blocks: list[Block] = []
        for kind, group in itertools.groupby((block for cell in cells for block in _blocks(cell)), lambda b: b.kind):
            run = list(group)
            blocks += [Block(kind, "\n\n".join(block.content for block in run))] if kind == "code" else run
        return cls(name, title, blocks)

    def with_current(self, questions: Mapping[str, Markup]) -> "ExecutedNotebook":
        """What it showed of the findings may be out of date, so links to the page's own take its place."""

        def pointer(ids: list[str]) -> Block:
            links = [link(id, questions[id]) for id in ids if id in questions] or [link("top", "the top of the page")]
            text = Markup('<p class="soft">This output is left out, since it may be older than the records. See {}</p>')
            return Block("html", text.format(Markup(" · ").join(links)))

        return replace(self, blocks=[b if b.findings is None else pointer(b.findings) for b in self.blocks])

    @property
    def size(self) -> int:
        return sum(len(block.content.encode()) for block in self.blocks)


class _OneLevelDown(mistune.HTMLRenderer):
    """The report has a title of its own."""

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        return super().heading(text, min(level + 1, 6), **attrs)


_markdown = mistune.create_markdown(renderer=_OneLevelDown(escape=True), plugins=["table"])


def _blocks(cell: _Cell) -> Iterator[Block]:
    if cell.cell_type == "markdown" and not any(tag.startswith("papermill-error") for tag in cell.metadata.tags):
        yield Block("prose", Markup(_markdown(cell.source)))
    elif cell.cell_type == "code":
        yield Block("code", cell.source)
        for output in cell.outputs:
            yield from _output(output)


def _output(output: _Output) -> Iterator[Block]:
    data = output.data
    if output.output_type == "error":
        yield Block("text", f"{output.ename}: {output.evalue}"[:_MOST_TEXT])
    elif data.widget:
        return
    elif data.html:
        html = for_the_report(data.html)
        yield Block("html", Markup(html), (output.metadata.bakeoff or _migrated(html)).findings)
    elif data.png:
        image = Markup('<img class="plot" alt="{}" style="max-width:min(100%,912px)" src="data:image/png;base64,{}">')
        yield Block("html", image.format(data.plain or "A plot", data.png))
    elif text := (output.text or data.plain).strip():
        yield Block("text", text[:_MOST_TEXT])


def _migrated(html: str) -> _Ours:
    """Stored results may have outputs without our metadata. Those that show findings are known by their markup."""
    ids = re.findall(r'</b> <code class="soft">([^<]+)</code>', html)
    matrix_or_decision = re.search(
        r'<div class="row head"|<b>Is a trigger enough|>The obvious way</th>'
        r'|<span class="chip[^"]*">. (?:qualifies|unproven|fails)',
        html,
    )
    return _Ours(findings=ids if ids or matrix_or_decision else None)
