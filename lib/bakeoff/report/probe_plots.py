"""Pictures of what the probes and surveys measured."""

from collections.abc import Sequence

from bakeoff.core.findings import Figure, Finding
from bakeoff.report.html import colour
from bakeoff.report.picture import DARK_INK, INK, SOFT, Picture, label_rows

_LAYERS = {None: "#fbdfdc", "sandbox": "#cfe4f7", "permission check": "#d9f2e3", "tool list": "#e9ecf1"}
_MARKS = {
    "prompt": ("prompt sent", ">"),
    "tool-call": ("tool call", "o"),
    "tool-output": ("command output", "|"),
    "text-delta": ("first text", "D"),
    "cancel": ("cancel", "X"),
    "result": ("turn ended", "s"),
}
_LINES = {"": "o-", "preset": "s:", "triage": "^--"}


def measured(figure: Figure) -> str:
    """The SDK, and its set-up where the figure names one."""
    return f"{figure.sdk}: {figure.setup}" if figure.setup else figure.sdk


def request_size(figures: Sequence[Figure]) -> Picture:
    picture = Picture("Every request carries the whole history, after a resume too (observed)")
    if not all(all(a["bytes"] < b["bytes"] for a, b in zip(f.rows, f.rows[1:], strict=False)) for f in figures):
        picture.title = "Size of each model request in one session (observed)"
    if figures:
        with picture.drawing(3.2) as [axes]:
            for figure in figures:
                sizes = [row["bytes"] / 1000 for row in figure.rows]
                line = _LINES.get("".join(figure.name.split(".")[2:]), "o-")
                axes.plot(range(1, len(sizes) + 1), sizes, line, color=colour(figure.sdk), label=measured(figure))
            resumed = next(number for number, row in enumerate(figures[0].rows, 1) if row["resumed"])
            axes.axvline(resumed - 0.5, color=SOFT, linestyle=":")
            axes.annotate(" resumed in a new process", (resumed - 0.5, 2), color=SOFT)
            axes.set(xlabel="request (a 4 kB file is read between most)", ylabel="request body, kB", ylim=(0, None))
            axes.grid(axis="y")
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return picture


def tools_offered(findings: Sequence[Finding]) -> Picture:
    picture = Picture("Tools in the first request under each restriction (observed)")
    bars = [
        (f"{finding.sdk}, {finding.probe.partition('.')[2]}: {trial.label}", len(trial.data["offered"]), finding.sdk)
        for finding in sorted(findings, key=lambda finding: finding.sdk)
        for trial in finding.trials
        if "offered" in trial.data
    ]
    if bars:
        with picture.drawing(1 + 0.28 * len(bars)) as [axes]:
            labels, counts, sdks = zip(*bars, strict=True)
            axes.bar_label(axes.barh(range(len(bars)), counts, color=[colour(sdk) for sdk in sdks]), padding=3)
            label_rows(axes, list(labels))
            axes.set_xlabel("tools offered to the model")
    return picture


def layers(figures: Sequence[Figure]) -> Picture:
    picture = Picture("Which layer stopped which action (observed)")
    cells = [
        (f"{figure.sdk}: {row['mode']}", row["action"], row["stopped_by"]) for figure in figures for row in figure.rows
    ]
    modes, actions = (list(dict.fromkeys(cell[index] for cell in cells)) for index in (0, 1))
    if cells:
        with picture.drawing(1.1 + 0.46 * len(modes)) as [axes]:
            for mode, action, layer in cells:
                x, y = actions.index(action), modes.index(mode)
                axes.barh(y, 0.96, 0.9, left=x - 0.48, color=_LAYERS[layer])
                word = (layer or "went through").replace(" ", "\n")
                weight = "normal" if layer else "bold"
                axes.text(x, y, word, ha="center", va="center", fontsize=9, fontweight=weight, color=DARK_INK)
            label_rows(axes, [mode.replace(", ", ",\n", 1) for mode in modes])
            axes.set_xticks(
                range(len(actions)), [action.replace("program ", "program\n") for action in actions], fontsize=9
            )
            axes.tick_params(axis="x", labeltop=True, labelbottom=False, length=0, labelcolor=INK)
            axes.set_xlim(-0.5, len(actions) - 0.5)
            axes.spines[:].set_visible(False)
    return picture


def timeline(figures: Sequence[Figure]) -> Picture:
    picture = Picture("Five commands and a reply, then a long command that is cancelled (observed)")
    if figures:
        with picture.drawing(2.9) as [axes]:
            for index, figure in enumerate(figures):
                offset = (index - (len(figures) - 1) / 2) * 0.3
                for lane, (kind, (_, marker)) in enumerate(_MARKS.items()):
                    times = [row["time"] for row in figure.rows if row["kind"] == kind]
                    times = times[:1] if kind == "text-delta" else times
                    label = None if lane else measured(figure)
                    axes.plot(times, [lane + offset] * len(times), marker, color=colour(figure.sdk), label=label)
            label_rows(axes, [name for name, _ in _MARKS.values()])
            axes.set(xlabel="seconds since the session opened; the scripted model answers at once", xlim=(0, None))
            axes.grid(axis="y")
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return picture


def overhead(figures: Sequence[Figure]) -> Picture:
    picture = Picture("Fixed bytes in every request, for each set-up (observed)")
    bars: dict[tuple[str, str], dict[str, float]] = {}
    for figure in figures:
        setup, part = figure.name.split(".")[2:]
        bars.setdefault((figure.sdk, figure.setup or setup), {})[part] = (figure.value or 0) / 1000
    if bars:
        with picture.drawing(1.3 + 0.4 * len(bars)) as [axes]:
            for y, ((sdk, _), sizes) in enumerate(bars.items()):
                prompt, tools = sizes["prompt"], sizes["tools"]
                axes.barh(y, prompt, color=colour(sdk), alpha=0.4)
                axes.barh(y, tools, left=prompt, color=colour(sdk))
                whole = f" (of {sizes['all']:.1f})" if "all" in sizes else ""
                axes.text(prompt + tools, y, f"  {prompt:.1f} + {tools:.1f}{whole}", va="center")
            label_rows(axes, [f"{sdk}: {setup}" for sdk, setup in bars])
            axes.set_xlim(0, axes.get_xlim()[1] * 1.3)
            axes.set_xlabel("kB of system prompt (faint) + tool definitions (solid), of the whole first request")
    return picture


def overshoot(findings: Sequence[Finding]) -> Picture:
    picture = Picture("Spend when the SDK stopped, against the cap that it was given (observed)")
    capped = [(finding.sdk, trial) for finding in findings for trial in finding.trials if "cap" in trial.data]
    if capped:
        with picture.drawing(1.3 + 0.45 * len(capped)) as [axes]:
            shares = [100 * trial.data["spent"] / trial.data["cap"] for _, trial in capped]
            bars = axes.barh(range(len(capped)), shares, 0.6, color=[colour(sdk) for sdk, _ in capped])
            axes.bar_label(bars, [f"{share:.0f}%" for share in shares], padding=4)
            axes.axvline(100, color=INK, linestyle="--")
            label_rows(axes, [f"{sdk}: {t.label},\n{t.data['cap']:,g} {t.data['unit']}" for sdk, t in capped])
            axes.set_xlabel("% of the cap; the excess depends on the size of the last response")
            axes.margins(x=0.08)
    return picture
