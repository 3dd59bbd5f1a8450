"""Results that display themselves, in a notebook and in the report alike."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

import jinja2
from markupsafe import Markup, escape

from bakeoff.analysis.decision import was_run
from bakeoff.analysis.fixes import Fix
from bakeoff.core import registry
from bakeoff.core.exchanges import Exchange, shortened
from bakeoff.core.findings import Finding
from bakeoff.core.keywords import checked
from bakeoff.core.paths import DATA
from bakeoff.core.record import Record
from bakeoff.core.sdk import Sdk
from bakeoff.report import plain

if TYPE_CHECKING:
    import pandas as pd

_FOLDER = DATA / "templates" / "html"
_MACROS = ("parts.html", "findings.html", "triage.html", "transcript.html")
_TONES = {
    "good": ("yes", "accepted", "passed", "qualifies", "equal", "confirmed"),
    "fair": ("with-setup", "qualifies with this set-up", "limit", "no-report", "unconfirmed"),
    "aside": ("not-applicable",),
    "bad": (
        "no",
        "fails",
        "failed",
        "rejected",
        "provider-error",
        "harness-error",
        "differs",
        "contradicted",
        "missed",
    ),
}


def title(sdk: str) -> str:
    return registry.known()[sdk].title if sdk in registry.known() else sdk


def run_title(run: Record) -> str:
    """The SDK's title, and what tells this contender from the SDK's others."""
    own = "" if run.contender == run.sdk else f" · {run.contender.removeprefix(f'{run.sdk}:')}"
    return title(run.sdk) + own


def colour(sdk: str) -> str:
    return registry.known().get(sdk, Sdk).colour


def dollars(amount: float | None, estimated: bool = False) -> str:
    if amount is None:
        return "cost unknown"
    return f"{'≈' * estimated}${amount:,.{4 if amount < 1 else 2}f}"


def prose(text: str) -> Markup:
    """Escaped, with `backticks` as code."""
    return Markup(re.sub("`(.+?)`", r"<code>\1</code>", str(escape(text))))


def question(finding: Finding) -> Markup:
    return prose(finding.question or finding.probe)


def link(address: str, text: str) -> Markup:
    return Markup('<a href="#{}">{}</a>').format(address, text)


def cell_address(finding: Finding) -> str:
    return f"{finding.probe}/{finding.sdk}"


def ending(step: Exchange) -> str:
    return (
        f", exit code {step.exit_code}" if step.exit_code is not None else ", failed" * step.failed * bool(step.output)
    )


@cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER), autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.globals.update(
        fix_of=Fix.of,
        was_run=was_run,
        title=title,
        cell_address=cell_address,
        ending=ending,
        shortened=shortened,
        run_title=run_title,
        colour=colour,
        dollars=dollars,
        prose=prose,
        question=question,
        TONES={word: tone for tone, words in _TONES.items() for word in words},
        SYMBOLS={"good": "✓", "fair": "◐", "bad": "✗", "aside": "–", "": "?"},
    )
    return environment


@cache
def style() -> Markup:
    return Markup((_FOLDER / "style.css").read_text(encoding="utf-8"))


def part(name: str, *arguments: Any) -> Markup:
    """A macro of one of the templates."""
    modules = (templates().get_template(file).module for file in _MACROS)
    return Markup(next(getattr(module, name) for module in modules if hasattr(module, name))(*arguments))


@checked
class View:
    #: Set if it shows findings, which a later probe can outdate: their ids, or none for too many to list.
    of_findings: ClassVar[Sequence[str] | None] = None

    def __init_subclass__(cls) -> None:
        checked(cls)

    def html(self) -> Markup:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        # Without these classes, MathJax would set the text between two dollar signs as a formula.
        return f'<style>{style()}</style><div class="bakeoff tex2jax_ignore mathjax_ignore">{self.html()}</div>'

    def forms(self) -> dict[str, str]:
        """What a notebook stores of this, by MIME type."""
        return plain.forms(self.html(), self._repr_html_())

    def of(self, ids: Sequence[str]) -> Self:
        vars(self)["of_findings"] = ids
        return self

    def metadata(self) -> dict[str, Any]:
        """What a notebook stores beside the forms."""
        return {"bakeoff": {"findings": None if self.of_findings is None else list(self.of_findings)}}

    def _ipython_display_(self) -> None:
        from IPython.display import publish_display_data

        publish_display_data(self.forms(), self.metadata())  # type: ignore[no-untyped-call]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}, shown as HTML in a notebook>"


@dataclass(repr=False)
class Html(View):
    markup: Markup

    def html(self) -> Markup:
        return self.markup


@dataclass(repr=False)
class Table(View):
    heading: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    footnote: str = ""
    notice: str = ""

    def html(self) -> Markup:
        notices = part("notices", filter(None, [self.notice]))
        return notices + part("table", self.heading, self.columns, self.rows, self.footnote)

    def to_frame(self) -> "pd.DataFrame":
        plain = [[value.striptags() if isinstance(value, Markup) else value for value in row] for row in self.rows]
        return frame([dict(zip(self.columns, row, strict=True)) for row in plain])


def frame(rows: list[dict[str, Any]]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows)
