"""Class × class counts."""

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from labnoise.report.blocks import HeatMap
from labnoise.report.charts import canvas
from labnoise.report.charts.canvas import INK, MUTED, Drawing
from labnoise.stats.arrays import Floats, Ints

MAX_CLASSES = 16
LARGEST_CELL = 56
SHADES = LinearSegmentedColormap.from_list("counts", ["#f3f6f9", "#8fc1e3", "#08519c"])


def draw_heat_map(chart: HeatMap) -> Drawing:
    everything = np.nan_to_num(np.asarray(chart.counts, float))
    if not everything.any():
        return canvas.NOTHING
    kept = _busiest(everything)
    counts, n = everything[np.ix_(kept, kept)], len(kept)
    names = [canvas.shortened(chart.names[position], 16) for position in kept]
    room = canvas.room_for(names)
    cell = min((canvas.WIDTH - room - 42) / n, LARGEST_CELL)
    upright = room > cell - 2
    spare = (canvas.WIDTH - room - 32 - n * cell) / 2
    left, bottom = spare + room + 32, (room if upright else 10) + 32
    axes = canvas.new_axes(n * cell, left=left, bottom=bottom, right=spare)

    # A large diagonal of right answers would wash out the confusions that the map is for.
    confusions = counts[~np.eye(n, dtype=bool)]
    darkest = confusions.max(initial=0) if n > 2 else 0
    shade = np.minimum(counts / (darkest or counts.max()), 1)
    colours = SHADES(shade)
    if darkest:
        colours[np.eye(n, dtype=bool) & (counts > 0)] = (0.85, 0.87, 0.9, 1)
        np.fill_diagonal(shade, 0)
    axes.pcolormesh(colours, edgecolors="white", linewidth=1)
    for row, column in np.argwhere(counts > 0):
        text = _count(counts[row, column])
        size = min(10, 1.5 * cell / (len(text) + 0.6))
        colour = "white" if shade[row, column] > 0.65 else INK
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=size, color=colour)

    gap = 5 / cell
    under = {"rotation": 90, "rotation_mode": "anchor", "ha": "right", "va": "center_baseline"}
    for place, name in enumerate(names):
        axes.text(-gap, place + 0.5, name, ha="right", va="center_baseline")
        axes.text(place + 0.5, n + gap, name, under if upright else {"ha": "center", "va": "top"})
    titles = {"ha": "center", "va": "center", "color": MUTED, "rotation_mode": "anchor"}
    row_label, column_label = (
        canvas.shortened(t, 30) for t in (chart.row_label, chart.column_label)
    )
    axes.text(-(room + 22) / cell, n / 2, row_label, titles, rotation=90)
    axes.text(n / 2, n + (bottom - 11) / cell, column_label, titles)
    axes.set_axis_off()
    axes.set_ylim(n, 0)
    hidden = len(everything) - n
    note = f"The {n} of {len(everything):,} classes in the largest confusions." if hidden else ""
    return Drawing(canvas.as_svg(axes), note=note)


def _busiest(counts: Floats) -> Ints:
    """Both classes of the largest cells off the diagonal, so that no pair is shown by halves."""
    if len(counts) <= MAX_CLASSES:
        return np.arange(len(counts))
    cells = np.argwhere(counts > 0)
    rows, columns = cells.T
    ranked = cells[np.lexsort((-counts[rows, columns], rows == columns))].ravel()
    classes, first_seen = np.unique(ranked, return_index=True)
    return np.sort(classes[np.argsort(first_seen)[:MAX_CLASSES]])


def _count(value: float) -> str:
    if value >= 10_000:
        return f"{value / 1e6:.1f}M" if value >= 1e6 else f"{value / 1000:.0f}k"
    return f"{value:.0f}" if value >= 10 else f"{value:.2g}"
