"""An executed notebook, as blocks for the report."""

import itertools
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import mistune
from markupsafe import Markup

from bakeoff.core.stored import Damaged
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


@dataclass
class ExecutedNotebook:
    name: str
    title: str
    #: Each is `code`, `text`, `prose`, `html` or `findings`, and its content.
    blocks: list[tuple[str, str]]

    @classmethod
    def read(cls, path: Path) -> "ExecutedNotebook":
        try:
            blocks = [block for cell in json.loads(path.read_bytes())["cells"] for block in _blocks(cell)]
        except (ValueError, KeyError, TypeError):
            raise Damaged(f"notebooks/{path.name} is damaged and was left out.") from None
        title = path.stem
        if blocks and blocks[0][0] == "prose" and (found := re.match(r"<h2>(.*?)</h2>", str(blocks[0][1]))):
            title, blocks[0] = Markup(found[1]).striptags(), ("prose", blocks[0][1][found.end() :])
        joined: list[tuple[str, str]] = []
        for kind, group in itertools.groupby(blocks, key=lambda block: block[0]):
            run = list(group)
            joined += [(kind, "\n\n".join(content for _, content in run))] if kind == "code" else run
        return cls(path.stem, title, joined)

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


def _blocks(cell: dict[str, Any]) -> Iterator[tuple[str, str]]:
    source = "".join(cell["source"])
    if cell["cell_type"] == "markdown" and not any(
        t.startswith("papermill-error") for t in cell["metadata"].get("tags", [])
    ):
        # One level down, since the report has a title of its own.
        yield "prose", Markup(re.sub(r"<(/?)h([1-5])>", lambda h: f"<{h[1]}h{int(h[2]) + 1}>", str(_markdown(source))))
    elif cell["cell_type"] == "code":
        yield "code", source
        for output in cell["outputs"]:
            yield from _output(output)


def _output(output: dict[str, Any]) -> Iterator[tuple[str, str]]:
    data = output.get("data", {})
    if output["output_type"] == "error":
        yield "text", f"{output['ename']}: {output['evalue']}"[:_MOST_TEXT]
    elif "application/vnd.jupyter.widget-view+json" in data:
        return
    elif "text/html" in data:
        html = _OUR_STYLE.sub("", styled_form("".join(data["text/html"])))
        yield "findings" if _OF_FINDINGS.search(html) else "html", Markup(html)
    elif "image/png" in data:
        image = Markup('<img class="plot" alt="{}" style="max-width:min(100%,912px)" src="data:image/png;base64,{}">')
        yield "html", image.format("".join(data.get("text/plain", "A plot")), "".join(data["image/png"]))
    elif text := "".join(output.get("text") or data.get("text/plain") or "").strip():
        yield "text", text[:_MOST_TEXT]
