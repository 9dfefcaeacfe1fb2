"""Charts as SVG. Each holds its own title, so that it stands alone when pasted elsewhere."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from functools import singledispatch
from itertools import cycle
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, MaxNLocator

from podium.display.text import printable
from podium.reporting.content import Bars, Chart, Dots, Grid, Lines

# Okabe and Ito's palette, which people with any kind of colour blindness can tell apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
MARKERS = "os^Dv<>"
WIDTH_INCHES = 4.6  # So narrow that the lettering is still legible on a phone.
TITLE_LETTERS = 48
LABEL_LETTERS = 24
ROUND_STEPS = [1, 2, 5, 10]
STYLE: dict[str, Any] = {
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.formatter.useoffset": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "podium",  # Otherwise the ids in the file are random.
    "text.parse_math": False,
}
GUIDE: dict[str, Any] = {"linestyle": "--", "color": "#666666", "linewidth": 1, "zorder": 1}


def to_svg(chart: Chart) -> bytes:
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        # The browser sets the text, with fonts that have the letters that matplotlib's lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(layout="constrained")
        axes = figure.add_subplot(xlabel=printable(chart.x_label), ylabel=printable(chart.y_label))
        title = textwrap.wrap(
            printable(chart.title), TITLE_LETTERS, max_lines=5, break_on_hyphens=False
        )
        figure.suptitle("\n".join(title), x=0.01, ha="left", size=10.5, weight="bold")
        height = _plot(chart, axes) + 0.2 * len(title) + 0.7
        if (entries := len(axes.get_legend_handles_labels()[1])) > 1:
            columns = 3 if entries == 3 else 2
            figure.legend(loc="outside lower center", ncols=columns, columnspacing=1, fontsize=9)
            height += 0.25 * np.ceil(entries / columns)
        figure.set_size_inches(WIDTH_INCHES, height)
        figure.savefig(svg := io.BytesIO(), format="svg", metadata={"Date": None})
    return svg.getvalue()


@singledispatch
def _plot(chart: Chart, axes: Axes) -> float:
    """Draw the chart's data, and return the height that it needs, in inches."""
    raise NotImplementedError


@_plot.register
def _bars(chart: Bars, axes: Axes) -> float:
    count = len(chart.series)
    for number, (name, values) in enumerate(chart.series.items()):
        places = np.arange(len(values)) + (number - (count - 1) / 2) * 0.8 / count
        bars = axes.barh(places, values, 0.74 / count, label=printable(name))
        axes.bar_label(bars, [format(value, chart.style) for value in values], padding=3, size=9)
    axes.margins(x=0.22)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=ROUND_STEPS))
    times, tick = (100, "{:g}%") if chart.style.endswith("%") else (1, "{:,g}")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: tick.format(value * times)))
    return _label_rows(axes, chart.labels, 0.08 + 0.17 * count)


@_plot.register
def _dots(chart: Dots, axes: Axes) -> float:
    for place, interval in enumerate(chart.intervals):
        axes.plot(interval, [place, place], color=COLOURS[0], linewidth=1.5)
    axes.plot(chart.values, range(len(chart.values)), "o")
    if chart.mark is not None:
        axes.axvline(chart.mark, **GUIDE)
    values = axes.secondary_yaxis("right")
    values.set_ticks(range(len(chart.values)), [format(v, chart.style) for v in chart.values])
    values.tick_params(length=0, labelsize=9)
    values.spines["right"].set_visible(False)
    axes.margins(x=0.1)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=ROUND_STEPS))
    axes.grid(axis="y")
    return _label_rows(axes, chart.labels, 0.25)


@_plot.register
def _lines(chart: Lines, axes: Axes) -> float:
    for (name, points), marker in zip(chart.series.items(), cycle(MARKERS)):
        every = max(len(points[0]) // 10, 1)
        axes.plot(*points, marker=marker, markersize=4, markevery=every, label=printable(name))
    for name, guide in chart.guides.items():
        axes.plot(*guide, **GUIDE, label=printable(name))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=ROUND_STEPS, integer=True, min_n_ticks=3))
    axes.grid()
    return 2.4


@_plot.register
def _grid(chart: Grid, axes: Axes) -> float:
    axes.pcolormesh(range(len(chart.columns)), range(len(chart.rows)), chart.shares, cmap="Blues")
    dark = chart.shares > 0.6 * chart.shares.max()
    for (row, column), share in np.ndenumerate(chart.shares):
        colour = "white" if dark[row, column] else "black"
        axes.text(column, row, f"{share:.0%}", ha="center", va="center", color=colour, size=9)
    axes.set_xticks(range(len(chart.columns)), chart.columns)
    axes.set_yticks(range(len(chart.rows)), chart.rows)
    return 2.4


def _label_rows(axes: Axes, labels: Sequence[str], inches_each: float) -> float:
    lines = [textwrap.wrap(printable(label), LABEL_LETTERS, max_lines=2) for label in labels]
    axes.set_yticks(range(len(labels)), ["\n".join(label) for label in lines], size=9)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return max(max(inches_each, 0.17 * max(map(len, lines))) * len(labels), 1.6)
