"""Choose must-haves and nice-to-haves by hand, in JupyterLab."""

import html
from collections.abc import Callable

import ipywidgets as widgets
from IPython.display import publish_display_data

from bakeoff.analysis.decision import NEEDS, Choice
from bakeoff.core.errors import InputError
from bakeoff.core.presets import presets
from bakeoff.probes.catalogue import catalogue
from bakeoff.report.decision import Decision
from bakeoff.report.picks import Picks, run_by_hand

_NOTE = "Run this cell in JupyterLab to show the form."
# A widget dies with its kernel, and a saved notebook then shows "model not found" in its place. These rules show the
# form while it lives, and the note otherwise. They hide what a progress bar leaves behind, too.
_NOTE_OR_FORM = f"""<style>
.jp-OutputArea:has(.bakeoff-form) .bakeoff-no-form,
.jp-Notebook:has(.bakeoff-no-form) .jp-OutputArea-output.jupyter-widgets:not(:has(*)) {{display:none}}
</style><p class="bakeoff-no-form">{_NOTE}</p>"""


class Form(widgets.VBox):  # type: ignore[misc]
    def _ipython_display_(self) -> None:
        publish_display_data({"text/html": _NOTE_OR_FORM, "text/plain": _NOTE})  # type: ignore[no-untyped-call]
        if run_by_hand():
            publish_display_data(self._repr_mimebundle_() | {"text/plain": ""})  # type: ignore[no-untyped-call]


def picker(parameters: Choice, picks: Picks, decide: Callable[[Choice, Choice], Decision]) -> Form:
    start = picks.instead_of(parameters) or parameters
    if run_by_hand():
        # A pick ends when the parameters change, and does not return if they are changed back.
        picks.keep(parameters, start)

    def box(text: str, ticked: bool) -> widgets.Checkbox:
        return widgets.Checkbox(ticked, description=text, indent=False, layout={"width": "auto"})

    must = {id: box(probe.question.replace("`", ""), id in start.must_haves) for id, probe in catalogue().items()}
    nice = {id: box(probe.question.replace("`", ""), id in start.nice_to_haves) for id, probe in catalogue().items()}
    needs = {name: box(text, name in start.needs) for name, (text, _) in NEEDS.items()}
    titles = [(preset["title"], name) for name, preset in presets().items()]
    preset = widgets.Dropdown(options=titles, value=dict(titles).get(start.title), description="Preset")
    preset.layout.width = "26em"
    button, answer = widgets.Button(description="Decide", button_style="primary"), widgets.HTML()

    def apply_preset(_change: object) -> None:
        for id, checkbox in must.items():
            checkbox.value = id in presets()[preset.value]["must_haves"]

    def show(_button: object) -> None:
        answer.value = "Probing what is missing…"
        ticked = [[name for name, checkbox in boxes.items() if checkbox.value] for boxes in (must, needs, nice)]
        try:
            chosen = Choice.of(*ticked)
            picks.keep(parameters, chosen)
            made = decide(chosen, parameters)
            # A widget is not saved with the notebook, so the decision's own output has to change too.
            made._ipython_display_(update=True)
            answer.value = made._repr_html_()
        except InputError as error:
            answer.value = html.escape(str(error)) if ticked[0] else "Tick at least one must-have."

    preset.observe(apply_preset, "value")
    button.on_click(show)
    parts = [_by_dimension(must), _by_dimension(nice), widgets.VBox(list(needs.values()))]
    tabs = widgets.Tab(parts, titles=["Must-haves", "Nice-to-haves", "Why an SDK"])
    form = Form([preset, tabs, button, answer])
    form.add_class("bakeoff-form")
    return form


def _by_dimension(boxes: dict[str, widgets.Checkbox]) -> widgets.Tab:
    dimensions = list(dict.fromkeys(id.partition(".")[0] for id in boxes))
    groups = [widgets.VBox([box for id, box in boxes.items() if id.startswith(f"{name}.")]) for name in dimensions]
    return widgets.Tab(groups, titles=dimensions)
