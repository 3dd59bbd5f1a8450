"""A plot that displays itself, in the house style."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from bakeoff.report.html import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: A plot has no background, and its ink can be read on white and on black: a viewer may drop our stylesheet.
INK, SOFT, LINE = "#6b7380", "#757d8a", "#757d8a44"
#: For text on a pale fill.
DARK_INK = "#1b2330"
_WIDTH_INCHES, _DOTS_PER_INCH = 9.5, 160
#: style.css knows our plots in JupyterLab by this width, and brightens their ink with its theme.
_SHOWN_WIDTH = 912
_STYLE: Any = {
    "font.size": 10,
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": LINE,
    "axes.labelcolor": SOFT,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": SOFT,
    "ytick.labelcolor": INK,
    "ytick.major.size": 0,
    "grid.color": LINE,
    "legend.frameon": False,
}


@dataclass(repr=False)
class Picture(View):
    title: str
    png: bytes = b""

    def html(self) -> Markup:
        if not self.png:
            return Markup('<p class="soft">{}: nothing was measured for the chosen SDKs.</p>').format(self.title)
        image = (
            '<img class="plot" alt="{}" width="{}" style="max-width:100%;height:auto" src="data:image/png;base64,{}">'
        )
        return Markup(image).format(self.title, _SHOWN_WIDTH, base64.b64encode(self.png).decode())

    def forms(self) -> dict[str, str]:
        if not self.png:
            return super().forms()
        return {"image/png": base64.b64encode(self.png).decode(), "text/plain": self.title}

    def metadata(self) -> dict[str, Any]:
        return {"image/png": {"width": _SHOWN_WIDTH}}

    @contextmanager
    def drawing(self, height: float, columns: int = 1) -> Iterator[list["Axes"]]:
        # No pyplot: its figures would stay in the kernel's memory.
        import matplotlib
        from matplotlib.figure import Figure

        with matplotlib.rc_context(_STYLE):
            figure = Figure(figsize=(_WIDTH_INCHES, height), layout="constrained")
            figure.suptitle(self.title, x=0.005, ha="left", fontweight="bold", fontsize=11.5)
            yield list(figure.subplots(1, columns, squeeze=False, sharey=True)[0])
            image = io.BytesIO()
            figure.savefig(image, format="png", dpi=_DOTS_PER_INCH, metadata={"Software": None}, transparent=True)
        self.png = image.getvalue()


def label_rows(axes: "Axes", labels: list[str]) -> None:
    """The first at the top."""
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
