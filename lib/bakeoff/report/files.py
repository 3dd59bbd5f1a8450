"""Code and files, as a notebook shows them."""

from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from bakeoff.report.html import View


@dataclass(repr=False)
class SourceFile(View):
    path: Path

    @property
    def text(self) -> str:
        return self.path.read_text(encoding="utf-8")

    def html(self) -> Markup:
        folded = Markup('<details><summary>{}, {} lines</summary><pre class="whole">{}</pre></details>')
        return folded.format(self.path.name, len(self.text.splitlines()), self.text)
