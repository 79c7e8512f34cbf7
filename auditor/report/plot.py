"""A study's plot as SVG."""

import io
import math
import warnings
from textwrap import fill

import matplotlib
from matplotlib.figure import Figure

from auditor.report.console import safe
from auditor.report.study import Plot, Series

_LABEL_WIDTH = 50
_LEGEND_INCHES = 1.5
# Greys and hues that read on a light or a dark page. A fixed salt and no date keep the file the same on every run.
_INK = "#7d8590"
_COLOURS = ("#3b82c4", "#d9822b", "#2f9e77", "#a368c9", "#c9566b", "#8a8f3c")
_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "audit", "text.parse_math": False, "font.size": 10}
_STYLE |= dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), _INK)
_STYLE |= {"axes.spines.top": False, "axes.spines.right": False, "font.sans-serif": ["DejaVu Sans", "Helvetica"]}


def _values(series: Series) -> tuple[list[float], list[list[float]] | None]:
    values = [math.nan if y is None else y for y in series.y]
    if not any(series.intervals):
        return values, None
    spans = [(y - i[0], i[1] - y) if i else (0, 0) for y, i in zip(values, series.intervals, strict=True)]
    return values, [[max(span[side], 0) for span in spans] for side in (0, 1)]


def draw(plot: Plot, inches: float = 7) -> str:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.simplefilter("ignore")  # glyphs that the measuring font lacks; the viewer's fonts draw the text
        bars = len(plot.series[0].x) * len(plot.series) if plot.kind == "bars" else 0
        figure = Figure(figsize=(inches, max(3.4, 1 + 0.26 * bars)), layout="constrained")
        axes = figure.subplots()
        height = 0.8 / len(plot.series)
        for n, series in enumerate(plot.series):
            (values, errors), colour, label = _values(series), _COLOURS[n % len(_COLOURS)], safe(series.name)
            label += " (n/a)" * all(y is None for y in series.y)
            if plot.kind == "lines":
                marker = "o" if len(values) < 15 else ""
                axes.errorbar(series.x, values, errors, color=colour, marker=marker, capsize=3, label=label)
            else:
                places = [place - 0.4 + height * (n + 0.5) for place in range(len(values))]
                axes.barh(places, values, height, xerr=errors, color=colour, ecolor=_INK, capsize=2, label=label)
        if plot.kind == "bars":
            axes.set_yticks(range(len(plot.series[0].x)), [fill(safe(str(x)), _LABEL_WIDTH) for x in plot.series[0].x])
            axes.invert_yaxis()
            axes.set_xlabel(plot.y_label)
        else:
            axes.set(xlabel=plot.x_label, ylabel=plot.y_label, ylim=(0, None))
        if len(plot.series) > 1:
            figure.legend(
                frameon=False, loc="outside upper center", ncols=min(len(plot.series), 3, int(inches / _LEGEND_INCHES))
            )
        svg = io.StringIO()
        figure.savefig(svg, format="svg", transparent=True, metadata={"Date": None, "Creator": None})
    return svg.getvalue()
