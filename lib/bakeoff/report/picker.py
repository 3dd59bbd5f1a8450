"""Choose must-haves by hand, in JupyterLab."""

import html
from collections.abc import Callable

import ipywidgets as widgets

from bakeoff.analysis.decision import NEEDS, Choice
from bakeoff.core.errors import InputError
from bakeoff.core.presets import presets
from bakeoff.probes.catalogue import catalogue
from bakeoff.report.decision import Decision


def picker(start: Choice, decide: Callable[[list[str], list[str]], Decision]) -> widgets.VBox:
    def box(text: str, ticked: bool) -> widgets.Checkbox:
        return widgets.Checkbox(ticked, description=text, indent=False, layout={"width": "auto"})

    must = {id: box(probe.question.replace("`", ""), id in start.must_haves) for id, probe in catalogue().items()}
    needs = {name: box(text, name in start.needs) for name, (text, _) in NEEDS.items()}
    dimensions = list(dict.fromkeys(id.partition(".")[0] for id in must))
    groups = [widgets.VBox([b for id, b in must.items() if id.startswith(f"{name}.")]) for name in dimensions]
    titles = [(preset["title"], name) for name, preset in presets().items()]
    preset = widgets.Dropdown(options=titles, value=dict(titles).get(start.title), description="Preset")
    preset.layout.width = "26em"
    button, answer = widgets.Button(description="Decide", button_style="primary"), widgets.HTML()

    def apply_preset(_change: object) -> None:
        for id, checkbox in must.items():
            checkbox.value = id in presets()[preset.value]["must_haves"]

    def show(_button: object) -> None:
        answer.value = "Probing what is missing…"
        ticked = [[name for name, checkbox in boxes.items() if checkbox.value] for boxes in (must, needs)]
        try:
            answer.value = decide(*ticked)._repr_html_()
        except InputError as error:
            answer.value = html.escape(str(error)) if ticked[0] else "Tick at least one must-have."

    preset.observe(apply_preset, "value")
    button.on_click(show)
    tabs = widgets.Tab([*groups, widgets.VBox(list(needs.values()))], titles=[*dimensions, "why an SDK"])
    return widgets.VBox([preset, tabs, button, answer])
