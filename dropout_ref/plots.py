"""The look that the book's figures share, and the drawings that several pages use.

Blue marks dropout or a kept unit, orange what it is compared with, and grey what is dropped
or only there for reference.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise, product

import matplotlib as mpl
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from dropout_ref._arguments import as_real_array
from dropout_ref._numbers import as_array
from dropout_ref.masks import as_mask
from dropout_ref.verdicts import Difference

__all__ = ["draw_differences", "draw_network", "draw_spread", "use_style"]

BLUE, ORANGE, GREEN, PURPLE = "#1f6fb2", "#d9730d", "#2a8a62", "#8657a8"
INK, GREY, FAINT = "#24292f", "#7a828c", "#d5d9de"
WIDTH = 6.8  # inches: a figure as wide as the text
NARROW = 4.4  # inches: the widest figure whose labels can be read on a phone


def use_style() -> None:
    """Give later figures the book's colours and sizes, on a transparent ground.

    Example:
        >>> import matplotlib as mpl
        >>> from dropout_ref import plots
        >>> with mpl.rc_context():
        ...     plots.use_style()
        ...     mpl.rcParams["figure.facecolor"]
        'none'
    """
    mpl.rcParams.update(
        {
            "figure.figsize": (WIDTH, 3.2),
            "figure.facecolor": "none",
            "figure.constrained_layout.use": True,
            "font.size": 10.5,
            "text.color": INK,
            "axes.facecolor": "none",
            "axes.edgecolor": GREY,
            "axes.labelcolor": INK,
            "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, PURPLE, GREY]),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": "medium",
            "grid.color": FAINT,
            "legend.frameon": False,
            "legend.fontsize": 9.5,
            "lines.linewidth": 1.8,
            "lines.markersize": 5,
            "xtick.color": GREY,
            "xtick.labelcolor": INK,
            "ytick.color": GREY,
            "ytick.labelcolor": INK,
            "svg.hashsalt": "dropout",  # the same figure gives the same file
        }
    )


def draw_network(ax: Axes, masks: Sequence[Sequence[int]], *, unit_size: float = 190) -> None:
    """Draw a network from left to right, crossing out dropped units and leaving out their wires.

    Args:
        ax: Where to draw.
        masks: One for each layer of units, inputs and outputs included.
        unit_size: The area of a unit's circle, in square points.

    Example:
        >>> from matplotlib.figure import Figure
        >>> from dropout_ref import plots
        >>> ax = Figure().subplots()
        >>> plots.draw_network(ax, [[1, 1], [1, 0, 1], [1]])
        >>> len(ax.collections[0].get_segments())  # the wires that are left
        6
    """
    layers = [as_array(mask, "A mask") for mask in masks]
    if not layers or any(layer.ndim != 1 or layer.size == 0 for layer in layers):
        raise ValueError(
            "masks needs a flat list for each layer, with a 1 or a 0 for each unit. "
            "For layers of 2, 3 and 1 units, all kept, pass [[1, 1], [1, 1, 1], [1]]."
        )
    kept = [as_mask(layer) for layer in layers]
    places = [
        np.array([(depth, (len(mask) - 1) / 2 - unit) for unit in range(len(mask))])
        for depth, mask in enumerate(kept)
    ]
    survivors = [layer[mask] for layer, mask in zip(places, kept, strict=True)]
    wires = [wire for lower, upper in pairwise(survivors) for wire in product(lower, upper)]
    ax.add_collection(LineCollection(wires, colors=GREY, linewidths=0.7, zorder=1))
    (x, y), on = np.concatenate(places).T, np.concatenate(kept)
    ax.scatter(x[on], y[on], s=unit_size, color=BLUE, zorder=2)
    ax.scatter(x[~on], y[~on], s=unit_size, facecolors="none", edgecolors=GREY)
    ax.scatter(x[~on], y[~on], s=unit_size / 4, color=GREY, marker="x", linewidths=1)
    ax.margins(0.12)
    ax.set_axis_off()


def draw_spread(ax: Axes, x: ArrayLike, runs: ArrayLike, *, color: str, label: str = "") -> None:
    """Draw the mean of several runs as a line, in a band from the lowest run to the highest.

    Args:
        ax: Where to draw.
        x: The horizontal positions.
        runs: One row for each seed, with a value for each position.
        color: Of the line and its band.
        label: The line's entry in the legend.

    Example:
        >>> from matplotlib.figure import Figure
        >>> from dropout_ref import plots
        >>> ax = Figure().subplots()
        >>> plots.draw_spread(ax, [0, 1], [[1, 2], [3, 6]], color=plots.BLUE)
        >>> ax.lines[0].get_ydata()
        array([2., 4.])
    """
    x, runs = as_array(x, "x"), as_real_array(runs, "runs").astype(float)
    if runs.ndim != 2 or runs.shape[1:] != x.shape or len(runs) == 0:
        raise ValueError(
            f"x has shape {x.shape} and runs {runs.shape}; expected (positions,) and "
            "(seeds, positions). Pass runs.T for a column for each seed, or [run] for one run."
        )
    ax.fill_between(x, runs.min(axis=0), runs.max(axis=0), color=color, alpha=0.2, linewidth=0)
    ax.plot(x, runs.mean(axis=0), color=color, label=label)


def draw_differences(
    ax: Axes,
    differences: Mapping[str, Difference],
    *,
    color: str = BLUE,
    label: str = "",
    offset: float = 0.0,
) -> None:
    """Draw a row for each named difference: a dot at its mean, on a bar that spans its interval.

    Args:
        ax: Where to draw. It gets a line at zero.
        differences: By name, from the top row down.
        color: Of the dots and bars.
        label: Their entry in the legend.
        offset: A part of a row by which to move them down, to make room for a second set.

    Example:
        >>> from matplotlib.figure import Figure
        >>> from dropout_ref import plots
        >>> from dropout_ref.verdicts import paired_difference
        >>> ax = Figure().subplots()
        >>> change = paired_difference([8, 9, 7], [9, 11, 10], lower_is_better=True)
        >>> plots.draw_differences(ax, {"dropout": change})
        >>> ax.get_yticklabels()[0].get_text()
        'dropout'
    """
    if not differences:
        raise ValueError('differences is empty. Pass one or more, as {"name": difference}.')
    means, lows, highs = np.transpose([(d.mean, d.low, d.high) for d in differences.values()])
    rows, reaches = np.arange(len(means)), [means - lows, highs - means]
    ax.errorbar(means, rows + offset, xerr=reaches, fmt="o", color=color, label=label)
    ax.axvline(0, color=GREY, linewidth=1, zorder=0)
    ax.set_yticks(rows, list(differences))
    ax.set_ylim(len(rows) - 0.4, -0.6)
